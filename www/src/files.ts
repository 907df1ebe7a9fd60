// Files that the visitor chooses or drops.

export type Files = [File, ...File[]];

function pass(list: FileList | null | undefined, open: (files: Files) => unknown): void {
  const [first, ...more] = list ?? [];
  if (first) open([first, ...more]);
}

export function onChosenFiles(input: HTMLInputElement, open: (files: Files) => unknown): void {
  input.onchange = () => {
    pass(input.files, open);
    // So that the same file, changed since, can be chosen again.
    input.value = "";
  };
}

/** The whole window takes files: a near miss would make the browser leave the page and open them. */
export function onDroppedFiles(open: (files: Files) => unknown): void {
  const { classList } = document.body;
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    classList.add("dragging");
  });
  addEventListener("dragleave", () => classList.remove("dragging"));
  addEventListener("drop", (event) => {
    classList.remove("dragging");
    if (event.dataTransfer?.files.length) event.preventDefault();
    pass(event.dataTransfer?.files, open);
  });
}
