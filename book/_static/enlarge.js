// A phone shrinks a figure until its labels are too small to read. A tap on the figure,
// or on the button under it, shows it at full size in a pane that scrolls sideways.
function addPane(image) {
  const pane = Object.assign(document.createElement("div"), { className: "figure-pane" });
  const button = Object.assign(document.createElement("button"), { className: "enlarge" });
  const show = (large) => {
    pane.classList.toggle("large", large);
    pane.tabIndex = large ? 0 : -1; // so that the arrow keys can scroll it
    button.textContent = large ? "Shrink the figure" : "Enlarge the figure";
  };
  const toggle = () => show(!pane.classList.contains("large"));

  button.onclick = toggle;
  pane.onclick = ({ offsetX, target }) => {
    const share = offsetX / target.clientWidth;
    toggle();
    pane.scrollLeft = share * pane.scrollWidth - pane.clientWidth / 2;
  };
  show(false);
  image.before(pane, button);
  return pane;
}

document.addEventListener("DOMContentLoaded", () => {
  for (const image of document.querySelectorAll("article img")) {
    // A slider's frames share one pane, so the slider works at either size.
    const shared = image.closest(".live-figure")?.querySelector(".figure-pane");
    (shared ?? addPane(image)).append(image);
  }
});
