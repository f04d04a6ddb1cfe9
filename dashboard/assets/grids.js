// How a grid draws a cell. React writes each text as text, never as markup.
window.dashAgGridComponentFunctions = {
  Cell({ data, colDef }) {
    const { text, href, verdict, mark, aside, shade, sketch } = data[colDef.colId];
    const make = React.createElement;
    if (verdict) return make("span", { className: `badge ${verdict}`, "data-mark": mark }, text);
    if (sketch) {
      const frame = { className: "sketch", viewBox: sketch.viewBox, role: "img", "aria-label": text };
      return make("svg", frame, make("path", { d: sketch.rule }), make("path", { d: sketch.marks }));
    }
    if (shade) return make("span", { className: "shaded", style: { background: shade } }, text);
    const download = href?.startsWith("./report.pdf") ? "" : undefined;
    const main = href ? make("a", { href, download, tabIndex: -1 }, text) : text;
    return aside ? make("div", null, main, make("small", null, aside)) : main;
  },
};

// Tab leaves a grid at once. The arrow keys move within it, and Enter follows a cell's link.
window.dashAgGridFunctions = { leaveGrid: () => false };

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".ag-cell")) {
    event.target.querySelector("a")?.click();
  }
});
