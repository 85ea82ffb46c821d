<testsuite name="Checkout">
  <testcase name="takes a card"/>
  <testcase name="rounds to the cent">
    <failure message="expected 10.99 but was 11.00">at Checkout.round(Checkout.java:58)</failure>
  </testcase>
</testsuite>
