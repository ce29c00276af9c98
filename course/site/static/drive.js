// The student's work folder. It is JupyterLite's drive: one record in IndexedDB for each file and folder.

export const site = new URL("..", import.meta.url);
export const STORAGE = `JupyterLite Storage - ${site.pathname}app/`;
const SETTINGS = ".course/settings.json";
const BACKUPS = "backups";
let connection;

export class Overtaken extends Error {}

function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function connected() {
  if (connection) return connection;
  const opening = indexedDB.open(STORAGE);
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const database = await settled(opening);
  database.onversionchange = database.onclose = () => {
    database.close();
    connection = undefined;
  };
  return (connection = database);
}

// `use` gets the store. Either all that it writes is kept, or none of it.
async function transaction(mode, use) {
  const running = (await connected()).transaction("files", mode);
  const ended = new Promise((resolve, reject) => {
    running.oncomplete = resolve;
    running.onabort = () => reject(running.error ?? new Error("the browser did not store it"));
  });
  const using = use(running.objectStore("files"));
  using.catch(() => running.error || running.abort());
  const [result] = await Promise.all([using, ended]);
  return result;
}

export const isWithin = (path, folder) => path === folder || path.startsWith(`${folder}/`);
const inside = (folder) => IDBKeyRange.bound(`${folder}/`, `${folder}0`, false, true);

export const read = (path) => transaction("readonly", (store) => settled(store.get(path)));

export async function readFiles(folder) {
  const records = await transaction("readonly", (store) => settled(store.getAll(folder && inside(folder))));
  return records.filter((record) => record.type !== "directory");
}

// Each change is {path, bytes, replaces}. Nothing is written if another tab has saved a file since `replaces` was read.
export function write(changes) {
  return transaction("readwrite", async (store) => {
    const present = await Promise.all(changes.map(({ path }) => settled(store.get(path))));
    if (changes.some(({ replaces }, index) => replaces?.last_modified !== present[index]?.last_modified)) {
      throw new Overtaken("another tab saved this work at the same moment");
    }
    for (const { path, bytes } of changes) put(store, record(path, contentOf(path, bytes)));
  });
}

// Stores an open document. If the stored file is not the one from the time `known`, it becomes a copy in backups/.
export function replace(file, known, hasChanged) {
  return transaction("readwrite", async (store) => {
    const present = await settled(store.get(file.path));
    const isKnown = present?.last_modified === known;
    if (isKnown && !hasChanged) return { isWritten: false };
    const isOthers = present && !isKnown && !isSame(present, file);
    const copy = isOthers && putCopy(store, present);
    put(store, { ...file, created: present?.created ?? file.created });
    return { isWritten: true, copy };
  });
}

// For an entry of journal.js. If something else has been stored meanwhile, the older of the two becomes a copy.
export function storeLate({ file, follows, isWriter }) {
  return transaction("readwrite", async (store) => {
    const present = await settled(store.get(file.path));
    if (present && isSame(present, file)) return;
    const isNext = follows.includes(present?.last_modified);
    if (!isWriter || !(isNext || present?.last_modified < file.last_modified)) return putCopy(store, file);
    if (!isNext) putCopy(store, present);
    put(store, { ...file, created: present.created });
  });
}

const isSame = (one, other) => indexedDB.cmp(bytesOf(one), bytesOf(other)) === 0;

// Returns the copy's path.
export const keepCopy = (file) => transaction("readwrite", async (store) => putCopy(store, file));

// Of the notebook at `path`, or of those in that folder.
export function keepCopiesIn(path) {
  return transaction("readwrite", async (store) => {
    const paths = isWithin(path, BACKUPS) ? [] : [path, ...(await settled(store.getAllKeys(inside(path))))];
    for (const notebook of paths.filter((name) => name.endsWith(".ipynb"))) {
      const present = await settled(store.get(notebook));
      if (present?.content) putCopy(store, present);
    }
  });
}

// The paths of the notebooks in backups/, newest first.
export async function copies() {
  const paths = await transaction("readonly", (store) => settled(store.getAllKeys(inside(BACKUPS))));
  return paths.filter((path) => path.endsWith(".ipynb")).reverse();
}

// Named as new_backup_folder names it.
function putCopy(store, file) {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString();
  const path = `${BACKUPS}/${local.slice(0, -1).replace(/[T.]/g, "_").replaceAll(":", "-")}/${file.path}`;
  put(store, { ...file, path });
  return path;
}

function put(store, file) {
  const parts = file.path.split("/");
  for (let depth = 1; depth < parts.length; depth++) {
    const folder = parts.slice(0, depth).join("/");
    store.put(record(folder, { type: "directory", format: "json", content: null, size: 0 }), folder);
  }
  store.put(file, file.path);
}

// `saved` is {type, format, content}, as JupyterLite would save it.
export function recordOf(path, saved) {
  const mimetype = saved.format === "json" ? "application/json" : "text/plain";
  return record(path, { ...saved, mimetype, size: bytesOf(saved).length, ...(path.endsWith(".ipynb") && { type: "notebook" }) });
}

function record(path, fields) {
  const now = new Date().toISOString();
  return { name: path.split("/").pop(), path, created: now, last_modified: now, mimetype: "", writable: true, ...fields };
}

function contentOf(path, bytes) {
  if (path.endsWith(".ipynb")) {
    try {
      const content = JSON.parse(new TextDecoder().decode(bytes));
      return { type: "notebook", format: "json", mimetype: "application/json", content, size: bytes.length };
    } catch {
      // A damaged notebook is kept byte for byte.
    }
  }
  const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return { type: "file", format: "base64", content, size: bytes.length };
}

export const asJson = (value) => new TextEncoder().encode(JSON.stringify(value));

export function bytesOf({ format, content }) {
  if (format === "base64") return Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
  return format === "json" ? asJson(content) : new TextEncoder().encode(content);
}

// Undefined for a file that is missing or damaged.
export function jsonOf(record) {
  try {
    return record.format === "json" ? record.content : JSON.parse(new TextDecoder().decode(bytesOf(record)));
  } catch {
    return undefined;
  }
}

export async function language() {
  const stored = jsonOf(await read(SETTINGS))?.language;
  return ["ko", "en"].includes(stored) ? stored : navigator.language.startsWith("ko") ? "ko" : "en";
}

export async function rememberLanguage(language) {
  const replaces = await read(SETTINGS);
  const settings = jsonOf(replaces);
  if (settings?.language !== language) {
    await write([{ path: SETTINGS, bytes: asJson({ format: 1, ...settings, language }), replaces }]).catch((error) => {
      if (!(error instanceof Overtaken)) throw error;
      return rememberLanguage(language);
    });
  }
}
