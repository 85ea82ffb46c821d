<testsuite name="Cart">
  <testcase name="adds an item"/>
  <testcase name="removes an item"/>
</testsuite>
