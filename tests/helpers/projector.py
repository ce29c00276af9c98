"""Opens slides as a lecturer does, and measures every slide and step as the back row sees it."""

MEASURE = """async () => {
  const problems = [], frame = () => new Promise(requestAnimationFrame);
  const measure = (slide, where) => {
    const complain = (what, text) => problems.push(`${where}: ${what}: ${text.trim().slice(0, 40)}`);
    const body = slide.querySelector(".body"), room = body.getBoundingClientRect(), range = document.createRange();
    if (!body.textContent.trim() && !body.querySelector("img")) complain("empty", "");
    for (const part of [...body.children, ...slide.querySelectorAll("svg, img")])
      if (part.getBoundingClientRect().bottom > room.bottom + 1) complain("too tall", part.textContent);
    for (const pane of slide.querySelectorAll(".state, .panes"))
      if (pane.scrollHeight > pane.clientHeight + 1 || pane.scrollWidth > pane.clientWidth + 1) complain("scrolls", pane.className);
    for (const walker = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT); walker.nextNode();) {
      const text = walker.currentNode.data, parent = walker.currentNode.parentElement;
      range.selectNode(walker.currentNode);
      const box = range.getBoundingClientRect();
      if (!text.trim() || !box.width) continue;
      const svg = parent.closest("svg[viewBox]");
      const scale = svg ? svg.getBoundingClientRect().width / svg.viewBox.baseVal.width : parent.currentCSSZoom;
      const size = parseFloat(getComputedStyle(parent).fontSize) * scale;
      const least = parent.closest("code, pre, .output, .steps, .aside, .keys, small") ? 18 : 24;
      if (size < least - 0.05) complain(`${size.toFixed(1)} px`, text);
      // A run's panes scroll to where it is, and a strip of a drawing is measured whole, above.
      if (svg || parent.closest(".listing > :not(.at), .cards, .printed")) continue;
      const [top, bottom] = parent.closest("h2") ? [0, room.top + 1] : [room.top - 12, 720];
      if (box.left < 0 || box.right > 1280 || box.top < top || box.bottom > bottom) complain("outside", text);
    }
  };
  for (const [number, slide] of Reveal.getSlides().entries()) {
    Reveal.slide(number, 0, 99);
    const player = slide.querySelector(".agentlib-steps");
    if (player) await frame().then(frame).then(frame);
    for (let step = 1; step <= (player?.querySelector("input").max ?? 1); step++) {
      measure(slide, `slide ${number + 1}${player ? ` step ${step}` : ""}`);
      player?.move(1);
    }
    player?.move(-Infinity);
  }
  Reveal.slide(0);
  return problems;
}"""


def project(page, path):
    """Gives what went wrong on the page, now and later: errors, and requests for anything but the file."""
    trouble = []
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith((path.as_uri(), "data:")) or trouble.append(request.url))
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(path.as_uri())
    page.evaluate("new Promise(done => Reveal.isReady() ? done() : Reveal.on('ready', () => done()))")
    return trouble


def misfits(page):
    return page.evaluate(MEASURE)
