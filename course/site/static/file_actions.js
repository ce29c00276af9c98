// JupyterLite's own ways to replace a notebook: upload, rename, delete, Save As and checkpoints. Each leaves a copy,
// and none touches a notebook that another tab is writing.

import { bytesOf, isWithin, keepCopiesIn } from "./drive.js";
import { catchUp, openElsewhere, saveEverywhere } from "./tabs.js";

// `writer` is this tab's document, if it has one.
export function guardFileActions({ commands, serviceManager: { contents } }, writer, say) {
  const isHere = (path) => writer && isWithin(writer.path, path);
  const around = (name, action) => {
    const stock = contents[name].bind(contents);
    contents[name] = (path, ...rest) => action(() => stock(path, ...rest), contents.localPath(path), ...rest);
  };

  async function requireClosed(path) {
    const open = (await openElsewhere()).find((other) => isWithin(other, path));
    if (open) {
      throw new Error(say(`${open} 파일이 다른 탭에 열려 있습니다. 그 탭을 닫고 다시 하세요.`, `${open} is open in another tab. Close that tab, and try again.`));
    }
    await catchUp();
  }

  async function beforeReplacing(path) {
    await requireClosed(path);
    if (isHere(path)) await writer.save();
    await keepCopiesIn(path);
  }

  around("save", async (save, path, options) => {
    if (path.endsWith(".ipynb") && (options?.chunk ?? 1) === 1) await beforeReplacing(path);
    return save();
  });
  for (const name of ["delete", "restoreCheckpoint"]) around(name, (act, path) => beforeReplacing(path).then(act));
  around("rename", async (rename, path, newPath) => {
    const target = contents.localPath(newPath);
    // JupyterLite would write the file, and then remove it.
    if (target === path) return contents.get(path, { content: false });
    await requireClosed(path);
    await beforeReplacing(target);
    return isHere(path) ? writer.moving(rename) : rename();
  });
  around("copy", async (copy) => {
    await Promise.all([writer?.save(), saveEverywhere()]);
    return copy();
  });
  // From the screen, so that it works when saving does not.
  const execute = commands.execute.bind(commands);
  commands.execute = async (id, ...rest) => {
    if (id !== "docmanager:download" || !writer) return execute(id, ...rest);
    const file = writer.onScreen();
    const href = URL.createObjectURL(new Blob([bytesOf(file)], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: file.name }).click();
  };
}
