// Starts the show, once pictures have their sizes. One pair of keys goes through both the slides and a run's steps.
addEventListener("load", () => {
  const flow = document.getElementById("flow");
  document.querySelector(".slides").append(...makeSlides(flow));
  flow.remove();

  const move = by => {
    const player = Reveal.isOverview() ? null : Reveal.getCurrentSlide().querySelector(".agentlib-steps");
    const slider = player?.querySelector("input");
    if (slider && slider.value !== (by > 0 ? slider.max : slider.min)) player.move(by);
    else if (by > 0) Reveal.next();
    else Reveal.prev();
  };
  const forwards = () => move(1), back = () => move(-1);
  const skip = by => () => Reveal.slide(Math.max(0, Reveal.getIndices().h + by), 0, -1);
  // A button or slider that kept the focus would take the next key for itself.
  addEventListener("click", () => document.activeElement.blur());

  Reveal.initialize({
    width: 1280, height: 720, margin: 0, maxScale: 4, center: false, transition: "none", controls: false,
    hash: true, slideNumber: "c/t", scrollActivationWidth: null, postMessage: false,
    // Space, Page Up and Page Down (which clickers send), the arrows, N and P.
    keyboard: {
      32: event => move(event.shiftKey ? -1 : 1), 33: back, 34: forwards, 37: back, 39: forwards,
      38: skip(-1), 40: skip(1), 78: forwards, 80: back,
    },
  });
});
