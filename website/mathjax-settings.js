window.MathJax = {
  // The menu's features load code from other hosts.
  options: { enableMenu: false, ignoreHtmlClass: "page", processHtmlClass: "math" },
  // Text in a folded solution cannot be measured, so all formulas get one size.
  chtml: { matchFontHeight: false, scale: 1.12 },
  startup: {
    async pageReady() {
      // Typesetting moves the text, so go to the link's anchor again unless the reader moved on.
      const anchor = document.querySelector(":target");
      const atAnchor = anchor && Math.abs(anchor.getBoundingClientRect().top) < innerHeight;
      await MathJax.startup.defaultPageReady();
      if (atAnchor) anchor.scrollIntoView({ behavior: "instant" });
    },
  },
};
