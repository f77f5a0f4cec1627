// Starts Swagger UI on the API's schema.

const root = /** @type {HTMLElement} */ (document.getElementById("swagger-ui"));
const { schema = "", csrf = "" } = root.dataset;

const MULTIPART = "multipart/form-data";

/** @param {any} field */
const isFile = (field) => (field.items ?? field).format === "binary";

/**
 * Swagger UI fills each optional field of a form with "string" or 0, and sends that with the file.
 * @param {any} form a schema
 */
function withoutSamples(form) {
  const fields = Object.entries(form.properties).flatMap(([name, field]) => {
    if (form.required?.includes(name) || isFile(field) || "default" in field)
      return [[name, field]];
    // What is nested belongs in a JSON body.
    const plain = ["string", "integer", "number", "boolean"].includes(field.type);
    return plain ? [[name, { ...field, example: "" }]] : [];
  });
  return { ...form, properties: Object.fromEntries(fields) };
}

const spec = await (await fetch(schema)).json();
for (const { requestBody: body } of Object.values(spec.paths).flatMap(Object.values)) {
  const { [MULTIPART]: given, ...others } = body?.content ?? {};
  const form = spec.components.schemas[given?.schema.$ref?.split("/").pop()] ?? given?.schema;
  if (Object.values(form?.properties ?? {}).some(isFile)) {
    body.content = { [MULTIPART]: { schema: withoutSamples(form) }, ...others };
  }
}

/** @type {any} */ (window).SwaggerUIBundle({
  spec,
  domNode: root,
  deepLinking: true,
  validatorUrl: null,
  tagsSorter: "alpha",
  requestInterceptor(/** @type {{headers: Record<string, string>}} */ request) {
    request.headers["X-CSRFToken"] = csrf;
    return request;
  },
});
