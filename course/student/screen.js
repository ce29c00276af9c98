// Runs in JupyterLab's page, as a cell's output: see screen.py. `course start` makes the app reachable from here.

const app = window.jupyterapp;
// By token. An output is run again whenever it is drawn, and must act only once.
const saves = (window.courseSaves ??= new Map());

const documents = () => [...new Set([...app.shell.widgets("main")].map((widget) => widget.context))].filter((context) => context?.isReady);
const cellsOf = (context) => [...(context.model.cells ?? [])];

function written(context) {
  const sources = cellsOf(context).map((cell) => cell.sharedModel.getSource());
  return context.model.cells ? JSON.stringify(sources.filter((source) => source.trim())) : context.model.toString();
}

function save({ token }) {
  if (saves.has(token)) return;
  saves.set(token, undefined);
  if (!app) {
    const accelerator = /Mac/.test(navigator.platform) ? "metaKey" : "ctrlKey";
    return document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "s", keyCode: 83, [accelerator]: true, bubbles: true }));
  }
  const isAsking = (cell) => cell.type === "code" && JSON.stringify(cell.outputs.toJSON()).includes(token);
  const own = documents().find((context) => cellsOf(context).some(isAsking));
  if (!own) return;
  const cell = cellsOf(own).find(isAsking);
  const texts = new Map(documents().map((context) => [context, written(context)]));
  saves.set(token, { own, texts, id: cell.id, source: cell.sharedModel.getSource(), saving: saveAll(own) });
}

// This notebook is last, so that its token vouches for them all.
async function saveAll(own) {
  for (const context of documents()) if (context !== own && context.model.dirty) await context.save();
  await own.save();
}

// `done` and `interrupted` are what the cell shows afterwards. A document that was typed in since the save keeps
// what is on the screen.
async function reload({ token, isOwnChanged, done, interrupted }) {
  if (!saves.get(token)) return;
  const { own, texts, id, source, saving } = saves.get(token);
  saves.set(token, undefined);
  await saving;
  const focused = document.activeElement;
  let data = done;
  app.shell.node.inert = true;
  try {
    for (const context of documents()) {
      const stored = await app.serviceManager.contents.get(context.path, { content: false, hash: true }).catch(() => null);
      // A slow save may have ended by taking the changed file's hash for its own.
      const isChanged = (context === own && isOwnChanged) || (stored && stored.hash !== context.contentsModel.hash);
      if (!isChanged) continue;
      const isTypedIn = texts.has(context) ? texts.get(context) !== written(context) : context.model.dirty;
      const onScreen = context.model.toString();
      await context.revert();
      if (isTypedIn) {
        context.model.fromString(onScreen);
        await context.save();
        data = interrupted;
      }
    }
  } finally {
    app.shell.node.inert = false;
    (focused?.isConnected ? focused : app.shell.currentWidget?.content?.node)?.focus();
  }
  const code = cellsOf(own).filter((cell) => cell.type === "code" && cell.sharedModel.getSource() === source);
  const cell = code.find((cell) => cell.id === id) ?? code[0];
  if (cell) {
    cell.outputs.clear();
    cell.trusted = true;
    cell.outputs.add({ output_type: "display_data", data, metadata: {} });
    const notebook = [...app.shell.widgets("main")].find((widget) => widget.context === own).content;
    notebook.scrollToItem((notebook.activeCellIndex = cellsOf(own).indexOf(cell)));
  } else {
    app.commands.execute("apputils:notify", { message: data["text/plain"], options: { autoClose: false } });
  }
  await own.save();
}
