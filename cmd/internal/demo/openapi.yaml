openapi: 3.1.0
info: {title: Sample shop, version: "1.4"}
security: [{bearer: []}]
paths:
  /products/{sku}:
    get:
      parameters: [{name: sku, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: A product
          content:
            application/json:
              schema:
                type: object
                required: [sku, price, inStock]
                properties: {sku: {type: string}, price: {type: integer}, inStock: {type: [boolean, "null"]}}
  /search:
    get:
      responses: {"200": {description: Matching products}}
  /orders:
    get:
      responses: {"200": {description: The shopper's orders}}
    post:
      responses:
        "201": {$ref: "#/components/responses/Order"}
  /orders/{orderId}:
    parameters: [{name: orderId, in: path, required: true, schema: {type: string}}]
    get:
      responses:
        "200": {$ref: "#/components/responses/Order"}
    delete:
      responses: {"204": {description: Canceled}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
  responses:
    Order:
      description: An order
      content:
        application/json:
          schema:
            type: object
            required: [id, total, createdAt]
            properties: {id: {type: string}, total: {type: integer}, createdAt: {type: string, format: date-time}}
