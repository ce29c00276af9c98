// Keeps a notebook's Python ready to use, and says what it is waiting for and what the stop button cannot do.

import { site } from "./drive.js";
import { loaderOf } from "./python.js";

// Of the latest kernel: {state: "starting" | "started" | "failed"}, and an event at each change.
const python = new EventTarget();
const become = (state) => Object.assign(python, { state }).dispatchEvent(new Event("change"));

// JupyterLite would start Python only once its screen is up. Returns the address that it is to load Python from.
export function startPythonEarly({ runtime, liteVersion }, options, isWanted) {
  // With such headers JupyterLite has another kind of worker.
  if (crossOriginIsolated) return loaderOf(runtime);
  const address = new URL("app/kernel_worker.js", site).href;
  const Stock = Worker;
  let early;
  function start() {
    const worker = new Stock(address, { type: "module" });
    worker.addEventListener("message", ({ data }) => data?.python && become(data.python));
    worker.addEventListener("error", () => python.state === "starting" && become("failed"));
    worker.postMessage({ loader: loaderOf(runtime), options });
    become("starting");
    return worker;
  }
  window.Worker = class extends Stock {
    constructor(script, ...rest) {
      if (!/comlink\.worker/.test(script)) return super(script, ...rest);
      const worker = early ?? start();
      early = isWanted = undefined;
      worker.postMessage({ script: String(script) });
      return worker;
    }
  };
  // The worker's files come through the service worker, which JupyterLite replaces unless it has noted its version.
  const { serviceWorker } = navigator;
  const noted = () => `${serviceWorker.controller.scriptURL}-version`;
  if (serviceWorker.controller && localStorage[noted()] === liteVersion && isWanted) early = start();
  serviceWorker.addEventListener("controllerchange", () => {
    localStorage[noted()] = liteVersion;
    if (isWanted) early ??= start();
  }, { once: true });
  return address;
}

// JupyterLite never answers a request that fails, as for a file that has been deleted, and Python would wait for ever.
// kernel_worker.js makes an OSError of this answer.
function answerFailedFileRequests({ pluginRegistry }) {
  const drive = pluginRegistry._plugins.get("@jupyterlite/application-extension:service-worker-manager").service._driveContentsProcessor;
  const stock = drive.processDriveRequest.bind(drive);
  drive.processDriveRequest = (request) => stock(request).catch(() => ({ hasFailed: true }));
}

// `setUp` is the source of the lesson's set-up cell as the site released it, so opening a file runs none of its code.
export function tendKernel(app, { sessionContext: session }, setUp, say) {
  const sign = Object.assign(document.createElement("div"), { id: "course-waiting", role: "status" });
  const notify = (message, ...actions) =>
    app.commands.execute("apputils:notify", { message, type: "warning", options: { autoClose: false, actions } });
  let latest;
  answerFailedFileRequests(app);

  function describe() {
    const follows = say("지금 실행하는 셀은 그다음에 실행됩니다.", "A cell that you run now will follow.");
    sign.textContent = {
      starting: say("⏳ 파이썬을 시작하고 있습니다. ", "⏳ Starting Python. ") + follows,
      started: say("⏳ 레슨의 준비 셀을 실행하고 있습니다. ", "⏳ Running the lesson's set-up. ") + follows,
      failed: say(
        "⚠ 파이썬을 받지 못했습니다. 인터넷 연결을 확인하고 페이지를 새로 고치세요.",
        "⚠ Python could not be fetched. Check your connection, and reload the page.",
      ),
    }[python.state ?? "starting"];
  }

  function wait() {
    latest = undefined;
    describe();
    document.body.append(sign);
  }

  async function prepare(kernel) {
    const request = (latest = kernel.requestExecute({ code: setUp, store_history: false, stop_on_error: false }, true, { isSetUp: true }));
    const reply = await request.done.catch(() => undefined);
    if (request !== latest || python.state === "failed") return;
    sign.remove();
    if (reply?.content.status !== "ok") {
      notify(say("레슨을 준비하지 못했습니다. 맨 위의 코드 셀을 실행해서 이유를 확인하세요.", "The lesson could not be set up. Run its first code cell to see why."));
    }
  }

  // A restart ends with this too, and "Restart and Run All" goes on only after it.
  function adopt(_, change) {
    const kernel = session.session?.kernel;
    if (!kernel) return change.oldValue && python.state !== "failed" && sign.remove();
    wait();
    prepare(kernel);
  }

  if (setUp) {
    wait();
    python.addEventListener("change", describe);
    session.statusChanged.connect((_, status) => status === "restarting" && wait());
    session.kernelChanged.connect(adopt);
    if (session.session?.kernel) adopt();
  }
  app.commands.addCommand("course:restart", { execute: () => session.restartKernel() });
  app.commands.commandExecuted.connect((_, { id }) => {
    if (!id.includes("interrupt") || session.session?.kernel?.status !== "busy" || sign.isConnected) return;
    notify(
      say(
        "이 사이트에서는 ■로 셀을 멈출 수 없습니다. 기다리거나 커널을 재시작하세요. 쓴 코드는 그대로 남습니다.",
        "On this site ■ cannot stop a cell. Wait, or restart the kernel: what you wrote stays.",
      ),
      { label: say("지금 재시작", "Restart now"), commandId: "course:restart" },
    );
  });
}
