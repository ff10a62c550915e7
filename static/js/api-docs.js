const domNode = document.getElementById("reference");
// Without a null validatorUrl, Swagger UI may send the schema's address to an outside validator.
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null, defaultModelsExpandDepth: -1 });
