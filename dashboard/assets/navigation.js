// Every control only changes the URL. Dash sees the change and asks the server for that page.
(function () {
  "use strict";

  const PATIENCE_MS = 15000;
  let focused = null;
  let waiting = null;
  let lastPage = null;

  const here = () => location.pathname + location.search;

  function reveal() {
    // The server never sees the place on the page, so the two links to keep get it here.
    for (const link of document.querySelectorAll(".links a")) {
      link.setAttribute("href", link.getAttribute("href").split("#")[0] + location.hash);
    }
    const target = document.getElementById(location.hash.slice(1));
    target?.scrollIntoView();
    target?.focus({ preventScroll: true });
    return target;
  }

  // Plain options, because a Dash component for each of 2,000 assets is slow to draw.
  function fill(list, { options, chosen }) {
    list.replaceChildren(...options.map(([to, label]) => new Option(label, to, false, to === chosen)));
  }

  function go(href) {
    const url = new URL(href, location.href);
    const before = { address: here(), path: location.pathname };
    focused = document.activeElement?.id;
    history.pushState(null, "", url);
    if (here() === before.address) return reveal();
    if (url.pathname !== before.path) scrollTo(0, 0);
    dispatchEvent(new PopStateEvent("popstate"));
  }

  // Until the new page comes, the old one is dimmed, so it is not read as the new choice's.
  addEventListener("popstate", () => {
    if (lastPage?.dataset.address === here()) return;
    const content = document.getElementById("content");
    content.setAttribute("aria-busy", "true");
    // Holding the height keeps the reader's place while the tables are drawn again.
    content.style.minHeight = `${scrollY + innerHeight - content.offsetTop}px`;
    clearTimeout(waiting);
    waiting = setTimeout(() => (document.getElementById("no-answer").hidden = false), PATIENCE_MS);
  });

  new MutationObserver(() => {
    const page = document.getElementById("page");
    if (!page || page === lastPage) return;
    lastPage = page;
    for (const list of page.querySelectorAll("select")) fill(list, JSON.parse(list.dataset.choice));
    clearTimeout(waiting);
    document.getElementById("no-answer").hidden = true;
    document.getElementById("content").removeAttribute("aria-busy");
    if (!reveal() && focused) document.getElementById(focused)?.focus({ preventScroll: true });
    focused = null;
  }).observe(document.body, { childList: true, subtree: true });

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='./']:not([download])");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    // A page that was opened with one study may have a list behind its address by now.
    if (link.matches(".brand") && link.href === location.href) return;
    event.preventDefault();
    go(link.href);
  });

  document.addEventListener("change", (event) => {
    if (event.target.matches("select")) go(event.target.value);
  });

  document.addEventListener("submit", (event) => {
    event.preventDefault();
    go(`${event.target.action}&${new URLSearchParams(new FormData(event.target))}`);
  });

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.updown = {
    fillBar(shown) {
      if (!shown) return;
      document.title = shown.title;
      document.documentElement.style.setProperty("--accent", shown.accent);
      const bar = document.getElementById("bar");
      bar.hidden = Object.keys(shown.choices).length === 0;
      for (const list of bar.querySelectorAll("select")) {
        const choice = shown.choices[list.id.replace("choose-", "")];
        list.parentElement.hidden = !choice;
        if (choice) fill(list, choice);
      }
    },

    followClick() {
      const href = dash_clientside.callback_context.triggered[0]?.value?.points[0]?.customdata;
      if (href) go(href);
    },
  };
})();
