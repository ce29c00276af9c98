// Saves the open document in JupyterLite's place: one save at a time, and only while this tab is its writer.

import { keepCopy, recordOf, replace } from "./drive.js";
import { forgetUnsaved, noteUnsaved } from "./journal.js";
import { answerFor, claim, holds, release, stillHolds } from "./tabs.js";

const PAUSE = 300;
const RETRY = 3000;

// `page` is told: state("saved" | "saving" | "failed"), keptCopy(path), and stopped({isBrief, isClosed, copy}).
export function keepSaved(app, widget, page) {
  const { context } = widget;
  let path = context.path;
  let known = context.contentsModel.last_modified;
  let changes = Number(context.model.dirty);
  let savedChanges = 0;
  let queue = Promise.resolve();
  let pause = PAUSE;
  let timer, underWay, hasFailed, isStopped, isHandingOver;

  const isUnsaved = () => !isStopped && changes !== savedChanges;
  const onScreen = () => recordOf(path, context._createSaveOptions());
  const inTurn = (task) => (queue = queue.then(task, task));
  const save = () => inTurn(write);

  function saveSoon() {
    if (isStopped) return;
    page.state(hasFailed ? "failed" : isUnsaved() ? "saving" : "saved");
    if (isUnsaved() || hasFailed) timer ??= setTimeout(() => save().catch(console.warn), hasFailed ? RETRY : pause);
  }

  async function write() {
    if (isStopped) return;
    try {
      if (!(await stillHolds(path))) return await lose();
      const [began, upTo, record] = [performance.now(), changes, onScreen()];
      underWay = record.last_modified;
      const { isWritten, copy } = await replace(record, known, isUnsaved());
      if (isWritten) context._updateContentsModel({ ...record, last_modified: (known = record.last_modified) });
      if (copy) page.keptCopy(copy);
      savedChanges = upTo;
      if (!isUnsaved()) forgetUnsaved();
      hasFailed = false;
      context.model.dirty = isUnsaved();
      // A huge notebook or a slow computer must leave time for typing.
      pause = Math.min(Math.max(PAUSE, 3 * (performance.now() - began)), RETRY);
    } catch (error) {
      hasFailed = true;
      throw error;
    } finally {
      timer = void clearTimeout(timer);
      saveSoon();
    }
  }

  function stop(how) {
    isStopped = true;
    answerFor(undefined);
    release(path);
    context.model.dirty = false;
    page.stopped(how);
  }

  async function handOver(isBrief) {
    if (isHandingOver || hasFailed) return;
    isHandingOver = app.shell.node.inert = true;
    try {
      await save();
      if (!isStopped) stop({ isBrief });
    } catch {
      // What cannot be saved stays on this screen.
      isHandingOver = app.shell.node.inert = false;
    }
  }

  // Another tab took the file without waiting.
  async function lose() {
    stop({ copy: isUnsaved() && (await keepCopy(onScreen())) });
    forgetUnsaved();
  }

  const writer = {
    get path() {
      return path;
    },
    save,
    handOver,
    onScreen,
    // `move` renames the file or its folder, and no save comes between.
    moving: (move) =>
      inTurn(async () => {
        await write();
        const moved = await move();
        if (context.path !== path) {
          release(path);
          if (!(await claim((path = context.path)))) await lose();
        }
        return moved;
      }),
  };

  context.save = save;
  // A rename or a reload from storage.
  context.fileChanged.connect((_, model) => (known = model.last_modified));
  context.model.contentChanged.connect(() => {
    changes++;
    saveSoon();
  });
  // A kernel's last words must not make the browser ask before leaving.
  context.model.stateChanged.connect(() => isStopped && (context.model.dirty = false));
  context.disposed.connect(() => isStopped || stop({ isClosed: true }));
  // Something that takes no lock may have replaced the file meanwhile.
  addEventListener("focus", () => save().catch(console.warn));
  for (const event of ["blur", "visibilitychange"]) {
    addEventListener(event, () => isUnsaved() && save().catch(console.warn));
  }
  // A phone may send only the second.
  for (const event of ["beforeunload", "pagehide"]) {
    addEventListener(event, () => {
      if (isUnsaved()) noteUnsaved(onScreen(), [known, underWay ?? known], holds(path));
    });
  }
  answerFor(writer);
  saveSoon();
  return writer;
}
