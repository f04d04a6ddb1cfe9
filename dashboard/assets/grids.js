// How a grid draws a cell. React writes each text as text, never as markup.
window.dashAgGridComponentFunctions = {
  Cell({ data, colDef }) {
    const { text, href, verdict, mark } = data[colDef.colId];
    if (verdict) {
      return React.createElement("span", { className: `badge ${verdict}`, "data-mark": mark }, text);
    }
    if (!href) return text;
    const download = href.startsWith("./report.pdf") ? "" : undefined;
    return React.createElement("a", { href, download, tabIndex: -1 }, text);
  },
};

// Tab leaves a grid at once. The arrow keys move within it, and Enter follows a cell's link.
window.dashAgGridFunctions = { leaveGrid: () => false };

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".ag-cell")) {
    event.target.querySelector("a")?.click();
  }
});
