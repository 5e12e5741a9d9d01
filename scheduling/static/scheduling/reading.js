// Typing a value ticks its choice, so that what was typed is never passed over.
for (const input of document.querySelectorAll('#reading input[name^="typed-"]')) {
  input.addEventListener("input", () => {
    input.parentElement.querySelector('input[value="typed"]').checked = true;
  });
}
