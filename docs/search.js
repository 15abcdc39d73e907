// The site's search reads a leading minus as "without this word", so --config-dir would find nothing.
document.querySelector("input[name=query]").addEventListener("input", ({ target }) => {
  const query = target.value.replace(/(^|\s)-+/g, "$1");
  if (query !== target.value) target.value = query;
});
