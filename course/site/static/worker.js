// Runs one job in a fresh Python, on a copy of the work. It replies with the files that the job changed.

import { bytesOf, readFiles } from "./drive.js";
import { catalogue, loaderOf, optionsFor } from "./python.js";

const START = `
from agentlib.machinery.browser import packages, standins
standins.install()
packages.install()
from course.cells.site_jobs import run
run`;

onmessage = ({ data }) =>
  work(data.request, data.file).then(postMessage, (error) =>
    postMessage({ failure: String(error.message ?? error).trim().split("\n").pop() }),
  );

async function work(request, file) {
  const { runtime } = await catalogue();
  const { loadPyodide } = await import(loaderOf(runtime));
  const python = await loadPyodide(optionsFor(runtime, runtime.courseStart));
  const { FS } = python;
  const run = python.runPython(START);
  const before = new Map((await readFiles()).map((record) => [record.path, record]));
  FS.mkdirTree("/work");
  for (const [path, record] of before) {
    const time = Date.parse(record.last_modified);
    put(FS, `/work/${path}`, bytesOf(record));
    FS.utime(`/work/${path}`, time, time);
  }
  if (file) put(FS, `/given/${file.name}`, new Uint8Array(await file.arrayBuffer()));
  // The job drives an event loop of its own.
  python.runPython("import asyncio; asyncio._set_running_loop(None)");
  const reply = JSON.parse(run(request));
  const after = filesIn(FS, "/work").map((path) => {
    const name = path.slice("/work/".length);
    return { path: name, bytes: FS.readFile(path), replaces: before.get(name) };
  });
  const changes = after.filter(({ bytes, replaces }) => !replaces || indexedDB.cmp(bytes, bytesOf(replaces)) !== 0);
  return { reply: FS.analyzePath("/made").exists ? { ...reply, made: FS.readFile("/made") } : reply, changes };
}

function put(FS, path, bytes) {
  FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
  FS.writeFile(path, bytes);
}

function filesIn(FS, folder) {
  const paths = FS.readdir(folder)
    .filter((name) => name !== "." && name !== "..")
    .map((name) => `${folder}/${name}`);
  return paths.flatMap((path) => (FS.isDir(FS.stat(path).mode) ? filesIn(FS, path) : [path]));
}
