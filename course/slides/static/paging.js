// Pours #flow into slides, measuring as it goes. What is too long goes on to another slide, and nothing is made small.
function makeSlides(flow) {
  // The ways to set an example, best first. Only the last two let a line of code wrap.
  const LAYOUTS = ["large", "large beside", "medium", "medium beside", "small beside", "small", "small wraps", "small beside wraps"];
  const slides = [];
  let body = null, title = flow.dataset.title, look = "story";

  const rect = node => node.getBoundingClientRect();
  const bottom = () => Math.max(rect(body).top, ...[...body.children].map(child => rect(child).bottom));
  const fits = () => bottom() <= rect(body).bottom && body.scrollWidth <= body.clientWidth;
  const isTooWide = box => box.scrollWidth > box.clientWidth + 1;

  function open(note = "") {
    const slide = document.createElement("section");
    slide.className = `slide ${look}`;
    slide.innerHTML = `<h2><span>${title}</span><small>${note}</small></h2><div class="body"></div>`;
    document.body.append(slide);
    slides.push(slide);
    body = slide.lastChild;
  }

  // So that a long line wraps under its own start, and a slide can end between two lines.
  function intoLines(pre) {
    pre.innerHTML = pre.innerHTML.replace(/\n+$/, "").split("\n").map(line => {
      const indent = line.replace(/<[^>]*>/g, "").search(/\S|$/);
      return `<div class="line" style="--indent:${Math.min(indent, 24) + 2}ch">${line || " "}</div>`;
    }).join("");
  }

  function arrange(example) {
    const hasTwoParts = example.querySelector(":scope > .code + :is(.output, .choices)");
    // Options are read against the code, so they stand beside it if they can.
    const layouts = example.querySelector(".choices") ? LAYOUTS.map((_, at) => LAYOUTS[at < 4 ? at ^ 1 : at]) : LAYOUTS;
    for (const layout of layouts.filter(name => hasTwoParts || !name.includes("beside"))) {
      example.className = `example ${layout}`;
      const isShrunk = [...example.querySelectorAll("svg[width]")].some(svg => rect(svg).width < 1.5 * svg.getAttribute("width") - 1);
      if (fits() && !isShrunk && ![...example.querySelectorAll("pre, .output, .choices")].some(isTooWide)) return true;
    }
    example.className = "example small wraps";
    return fits();
  }

  function tryHere(blocks) {
    body.append(...blocks);
    if (blocks.at(-1).matches("table") && isTooWide(body)) blocks.at(-1).classList.add("squeezed");
    if (blocks.at(-1).matches(".example") ? arrange(blocks.at(-1)) : fits()) return true;
    blocks.forEach(block => block.remove());
    return false;
  }

  // Where a slide may end: before a block that has something above it, and is not part of a row or a drawing.
  function* breaks(parent) {
    for (const child of parent.children) {
      const { display, position } = getComputedStyle(child);
      if (!/^(block|list-item|flex|grid|flow-root|table|table-row|table-row-group)$/.test(display) || position === "absolute") continue;
      if (child.previousElementSibling && !child.previousElementSibling.matches("thead") && !child.matches(".aside")) yield child;
      if (!child.matches("tr, svg, .whole") && (child.matches(".example") || !/flex|grid/.test(display))) yield* breaks(child);
    }
  }

  function lastBreak() {
    const { top, height } = rect(body), range = document.createRange();
    const depth = node => node === body ? 0 : 1 + depth(node.parentNode);
    const possible = [...breaks(body)].filter(node => rect(node).top > top + 20 && rect(node.previousElementSibling).bottom <= top + height - 14);
    // Between two parts sooner than inside one, and at a blank line of code, even if that leaves some of the slide empty.
    const worth = node => (rect(node).top - top) / height - 0.3 * depth(node)
      + (node.matches(".line") && !node.previousElementSibling.textContent.trim() ? 0.3 : 0)
      - (node.matches(".line") && !node.nextElementSibling?.nextElementSibling ? 0.2 : 0)
      - (rect(node).top - top < 0.25 * height ? 1 : 0);
    if (possible.length) {
      range.setStartBefore(possible.reduce((best, node) => worth(node) >= worth(best) ? node : best));
      return range;
    }
    // One paragraph or line is taller than a slide.
    for (const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT); walker.nextNode();) {
      if (walker.currentNode.parentNode.closest("svg")) continue;
      for (const word of walker.currentNode.data.matchAll(/\S{1,40}/gu)) {
        range.setStart(walker.currentNode, word.index);
        range.setEnd(walker.currentNode, word.index + word[0].length);
        if (rect(range).bottom > top + height - 30 && rect(range).top > top + 60) return range;
      }
    }
    return null;
  }

  // A drawing that is taller than a slide is shown in strips, which overlap.
  function intoStrips(svg) {
    const { x, y, width, height } = svg.viewBox.baseVal, most = height * (rect(body).height - 50) / rect(svg).height;
    if (!(most < height)) return;
    const strips = [];
    for (let from = 0; from < height - 0.1 * most; from += 0.9 * most) {
      strips.push(svg.cloneNode(true));
      strips.at(-1).setAttribute("viewBox", `${x} ${y + from} ${width} ${Math.min(most, height - from)}`);
      strips.at(-1).removeAttribute("height");
    }
    svg.replaceWith(...strips);
  }

  function spill(blocks) {
    body.append(...blocks);
    body.querySelectorAll("svg[viewBox]").forEach(intoStrips);
    for (let range; bottom() > rect(body).bottom && (range = lastBreak());) {
      const start = range.startContainer, inside = start.nodeType === Node.TEXT_NODE ? start.parentNode : start;
      const head = inside.closest("table")?.tHead, list = inside.closest("ol");
      range.setEnd(body, body.childNodes.length);
      const rest = range.extractContents();
      if (head) rest.querySelector("table").prepend(head.cloneNode(true));
      if (list) rest.querySelector("ol").start = list.start + list.children.length;
      // Code or an output that is cut in two stays at one size.
      const isBetweenParts = inside.matches(".example, .example > *");
      if (isBetweenParts && body.lastElementChild.matches(".example")) arrange(body.lastElementChild);
      open(flow.dataset.continued);
      body.append(rest);
      if (body.lastElementChild.matches(".example") && isBetweenParts) arrange(body.lastElementChild);
    }
  }

  // An example keeps the paragraph that leads in to it, and has a slide to itself and to what is said about it.
  function place(blocks) {
    const isSecond = blocks.length > 1 && blocks.at(-1).matches(".example") && body?.querySelector(".output");
    if (body && !isSecond && tryHere(blocks)) return;
    open();
    if (tryHere(blocks)) return;
    if (blocks.length > 1 && blocks.at(-1).matches(".example") && tryHere(blocks.slice(-1))) {
      // It is whole on this slide, so its paragraph goes on the one before.
      const own = slides.pop();
      body = slides.at(-1).className === own.className && slides.at(-1).firstChild.innerHTML === own.firstChild.innerHTML
        && !slides.at(-1).querySelector(".steps") ? slides.at(-1).lastChild : null;
      place(blocks.slice(0, -1));
      slides.push(own);
      body = own.lastChild;
    } else spill(blocks);
  }

  flow.querySelectorAll("pre.code, .output > pre").forEach(intoLines);
  for (const value of flow.querySelectorAll(".options td > code")) if (value.textContent.length <= 22) value.style.whiteSpace = "pre";
  let heading = title, waiting = [];
  const flush = () => waiting.length && place(waiting.splice(0));
  for (const part of [...flow.children]) {
    const isApart = "look" in part.dataset;
    // Exercises in a row share a slide. After any part that stands apart, the lesson goes on under its own heading.
    if (isApart ? look !== "turn" || part.dataset.look !== "turn" : !/story|lesson/.test(look) && part.children.length) {
      flush();
      body = null;
      look = part.dataset.look ?? (heading === flow.dataset.title ? "story" : "lesson");
      title = part.dataset.title ?? heading;
    }
    for (const node of [...part.childNodes]) {
      if (node.nodeType === Node.TEXT_NODE && node.data.trim()) node.replaceWith(Object.assign(document.createElement("p"), { textContent: node.data }));
    }
    for (const block of [...part.children]) {
      const isIntroduced = block.matches("ul, ol, table, pre") && waiting[0]?.textContent.length < 80;
      if (!block.matches(".example") && !isIntroduced) flush();
      if (!isApart && block.matches("h1, h2, h3")) {
        [title, heading, look, body] = [block.innerHTML, block.innerHTML, "lesson", null];
      } else if (block.matches(".steps")) {
        for (const player of [...block.children]) {
          open(flow.dataset.stepKeys);
          body.append(Object.assign(player, { className: "steps" }));
        }
        body = null;
      } else {
        waiting.push(block);
        if (!block.matches("p")) flush();
      }
    }
  }
  flush();

  for (const slide of slides) {
    body = slide.lastChild;
    const blocks = [...body.children];
    // Where there is room to spare, words alone are set larger, and so is what was printed.
    const isOnlyWords = slide.matches(".story, .lesson") && blocks.every(block => block.matches("p, ul, ol"));
    const larger = isOnlyWords ? "statement" : "roomy";
    slide.classList.add(larger);
    const wraps = line => rect(line).height > 40;
    if (!fits() || [...body.querySelectorAll(".output > pre > .line")].some(wraps)) slide.classList.remove(larger);
    // What follows the first paragraph, or the example that it leads in to, comes with a key press.
    for (const block of slide.matches(".vote") ? [] : blocks.slice(blocks[1]?.matches(".example") ? 2 : 1))
      block.classList.toggle("fragment", !block.matches(".at-once"));
    for (const picture of body.querySelectorAll(".example > .output:first-child")) picture.classList.remove("fragment");
  }
  return slides;
}
