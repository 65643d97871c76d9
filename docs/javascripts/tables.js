// In a table, GitHub needs a backslash before a bar in code, and Python-Markdown would show it.
for (const code of document.querySelectorAll("td code")) {
  code.textContent = code.textContent.replaceAll("\\|", "|");
}
