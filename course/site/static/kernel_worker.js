// A kernel's worker. It starts Python at once, and becomes JupyterLite's own worker when that is asked for.
// The site has it in app/.

const waiting = [];
let started;

// JupyterLite loads Python through this.
export async function loadPyodide({ stdout, stderr }) {
  const python = await started;
  python.setStdout({ batched: stdout });
  python.setStderr({ batched: stderr });
  const { mount } = python.FS;
  python.FS.mount = (drive, ...rest) => {
    if (drive.API) raiseFailures(drive);
    return mount(drive, ...rest);
  };
  return python;
}

// See answerFailedFileRequests in kernel.js.
function raiseFailures({ API, ERRNO_CODES, FS, node_ops }) {
  const request = API.request.bind(API);
  API.request = (asked) => {
    const reply = request(asked);
    if (reply?.hasFailed) throw new FS.ErrnoError(ERRNO_CODES[["getattr", "readdir"].includes(asked.method) ? "ENOENT" : "EIO"]);
    return reply;
  };
  const { getattr } = node_ops;
  node_ops.getattr = (node) => {
    try {
      return getattr(node);
    } catch (error) {
      // Or its name would stay taken.
      FS.hashRemoveNode(node_ops.node(node));
      throw error;
    }
  };
}

async function startPython({ loader, options }) {
  const python = await (await import(loader)).loadPyodide(options);
  // Before the learner's folder is mounted, where every import would look first, and slowly.
  await python.runPythonAsync("import piplite.piplite, pyodide_kernel");
  return python;
}

async function becomeStock(script) {
  await import(script);
  removeEventListener("message", hear);
  for (const { data, ports } of waiting) dispatchEvent(new MessageEvent("message", { data, ports }));
}

function hear(event) {
  event.stopImmediatePropagation();
  const failed = (error) => postMessage({ python: "failed" }) ?? console.error(error);
  if (event.data.loader) (started = startPython(event.data)).then(() => postMessage({ python: "started" }), failed);
  else if (event.data.script) becomeStock(event.data.script).catch(failed);
  else waiting.push(event);
}

addEventListener("message", hear);
