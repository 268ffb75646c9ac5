// What the notebooks need from JupyterLab's page, and no setting gives. There is no build step.
(() => {
  // Lab looks for a link's anchor in every open document, and takes the first.
  function followAnchor(event) {
    const link = event.target.closest?.(".jp-Document a[href^='#']");
    const id = link && CSS.escape(link.hash.slice(1));
    const anchor = link?.closest(".jp-Document").querySelector(`[data-jupyter-id="${id}"]`);
    if (!anchor) return;
    event.preventDefault();
    event.stopPropagation();
    anchor.scrollIntoView();
  }

  // A picture in a text cell is fetched once, though a code cell may write it again.
  function refreshPictures(panel) {
    panel.node.querySelectorAll(".jp-MarkdownOutput img[src*='/files/']").forEach(async (image) => {
      const url = new URL(image.src);
      const { headers } = await fetch(url, { method: "HEAD", cache: "no-store" });
      url.searchParams.set("saved", headers.get("Last-Modified") + headers.get("Content-Length"));
      if (image.src !== url.href) image.src = url.href;
    });
  }

  function activate({ commands, docRegistry, serviceManager }) {
    document.addEventListener("click", followAnchor, true);
    docRegistry.addWidgetExtension("Notebook", {
      createNew(panel) {
        panel.sessionContext.statusChanged.connect((_, now) => now === "idle" && refreshPictures(panel));
      },
    });
    // A numbered .md opens as a notebook, and any other as a page.
    const numbered = { name: "numbered", contentType: "notebook", pattern: "^\\d+_.*\\.md$" };
    docRegistry.addFileType({ ...numbered, icon: docRegistry.getFileType("markdown").icon }, ["Notebook"]);
    // scripts/lab.py adds these to its replies. Unlike a dialog, typing does not dismiss them.
    serviceManager.contents.fileChanged.connect((_, { newValue }) => {
      for (const message of newValue?.notices ?? []) {
        commands.execute("apputils:notify", { message, type: "info", options: { autoClose: false } });
      }
    });
  }

  const plugin = { id: "likelihood-notebooks:plugin", autoStart: true, activate };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["likelihood-notebooks"] = { init() {}, get: async () => () => plugin };
})();
