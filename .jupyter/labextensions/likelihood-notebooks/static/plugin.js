// What the notebooks need from JupyterLab's page, and no setting gives. There is no build step.
(() => {
  const MINE = "notebooks/mine";
  const WIDGET = "application/vnd.jupyter.widget-view+json";

  // Lab would look for the anchor in every open document, and take the first.
  function followAnchor(event) {
    const link = event.target.closest?.(".jp-Document a[href^='#']");
    const id = link && CSS.escape(link.hash.slice(1));
    const anchor = link?.closest(".jp-Document").querySelector(`[data-jupyter-id="${id}"]`);
    if (!anchor) return;
    event.preventDefault();
    event.stopPropagation();
    anchor.scrollIntoView();
  }

  // Lab would look for the anchor before a notebook that it has just opened is drawn.
  function waitForAnchors(panel) {
    const jump = panel.setFragment.bind(panel);
    panel.setFragment = async (anchor) => {
      await panel.revealed;
      await Promise.all(panel.content.widgets.map((c) => c.ready.then(() => c.waitForRendering?.())));
      jump(anchor);
    };
  }

  // A link from a copy in notebooks/mine leads where the original's did, unless its target is there.
  function lookAboveForLinks({ path, urlResolver }, contents) {
    if (!path.startsWith(`${MINE}/`)) return;
    const resolve = urlResolver.resolveUrl.bind(urlResolver);
    urlResolver.resolveUrl = async (url, place) => {
      const here = await resolve(url, place);
      if (place?.tag !== "a") return here;
      const found = contents.get(decodeURIComponent(here), { content: false });
      return found.then(() => here, () => resolve(`../${url}`, place));
    };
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

  // Sliders die with their kernel, and leave the still that came with them.
  function dropWidgets(panel) {
    for (const { outputs } of panel.model.cells) {
      outputs?.toJSON().forEach((output, index) => {
        const { [WIDGET]: widget, ...data } = output.data ?? {};
        if (widget) outputs.set(index, { ...output, data });
      });
    }
  }

  // New notebooks and copies go to the reader's folder, and not among the project's.
  function keepNewNotebooksApart(contents, notify) {
    const [create, copy] = [contents.newUntitled.bind(contents), contents.copy.bind(contents)];
    const isShared = (folder) => /^\/?notebooks\/?$/.test(folder);
    const announce = (model) => (notify(`Your notebook is ${model.path}`), model);
    contents.newUntitled = (options) =>
      options?.type === "notebook" && isShared(options.path)
        ? create({ ...options, path: MINE }).then(announce)
        : create(options);
    contents.copy = (file, folder) =>
      /\.(md|ipynb)$/.test(file) && isShared(folder)
        ? copy(file, MINE).then(announce)
        : copy(file, folder);
  }

  function activate({ commands, docRegistry, serviceManager: { contents } }) {
    document.addEventListener("click", followAnchor, true);
    docRegistry.addWidgetExtension("Notebook", {
      createNew(panel, context) {
        waitForAnchors(panel);
        lookAboveForLinks(context, contents);
        context.sessionContext.statusChanged.connect((_, status) => {
          if (status === "idle") refreshPictures(panel);
          if (status.endsWith("restarting")) dropWidgets(panel);
        });
      },
    });

    // A numbered .md opens as a notebook, and any other as a page.
    const { icon } = docRegistry.getFileType("markdown");
    const numbered = { name: "numbered", contentType: "notebook", pattern: "^\\d+_.*\\.md$", icon };
    docRegistry.addFileType(numbered, ["Notebook"]);

    // Unlike a dialog, a notice is not dismissed by typing.
    const notify = (message) =>
      commands.execute("apputils:notify", { message, type: "info", options: { autoClose: false } });
    keepNewNotebooksApart(contents, notify);
    // scripts/lab.py says where it kept the text that a save replaced.
    contents.fileChanged.connect((_, { newValue }) => newValue?.notices?.forEach(notify));
    // File > Rename shows no error of its own.
    window.addEventListener("unhandledrejection", ({ reason }) => {
      if (reason?.message?.startsWith("Not renamed")) notify(reason.message);
    });
  }

  const plugin = { id: "likelihood-notebooks:plugin", autoStart: true, activate };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["likelihood-notebooks"] = { init() {}, get: async () => () => plugin };
})();
