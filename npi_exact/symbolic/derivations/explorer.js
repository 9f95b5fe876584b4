// A picture that is too wide opens on its focus, and its row labels follow as it scrolls.
for (const picture of document.querySelectorAll(".npi-derivation svg:only-child")) {
  const frame = picture.closest(".npi-scrolls");
  const scale = () => picture.getScreenCTM().a;
  frame.onscroll = () => {
    picture.querySelector(".row-labels").style.translate = `${frame.scrollLeft / scale()}px`;
  };
  if (!picture.dataset.focus) continue;
  new ResizeObserver(() => {
    const xs = picture.dataset.focus.split(",").map((x) => x * scale());
    const [left, right, width] = [Math.min(...xs), Math.max(...xs), frame.clientWidth];
    // It is centred if it fits. If not, its right end is shown.
    frame.scrollLeft = Math.max((left + right - width) / 2, right + 20 - width);
  }).observe(frame);
}

// Shows the position that the sliders name. All positions are in the page already.
for (const form of document.querySelectorAll(".npi-derivation .explorer")) {
  const sliders = [...form.querySelectorAll("input[type=range]")];
  const picture = form.querySelector("svg");
  const gaps = form.dataset.gaps.split(",").map(Number);
  const frame = picture.closest(".npi-scrolls");
  let held = 0;

  // Scrolls as little as it can. Where not all thresholds fit, the one last moved stays in view.
  const reveal = (at) => {
    if (!frame.clientWidth) return;
    for (const gap of [...at, at[held]]) {
      const { x } = new DOMPoint(gaps[gap], 0).matrixTransform(picture.getScreenCTM());
      const { left, right, width } = frame.getBoundingClientRect();
      const margin = Math.min(width / 5, 80);
      frame.scrollLeft += Math.max(x - right + margin, 0) + Math.min(x - left - margin, 0);
    }
  };
  const show = (gapOf) => {
    const at = sliders.map(gapOf);
    for (const part of form.querySelectorAll("[data-at]")) {
      part.classList.toggle("shown", part.dataset.at === at.join());
    }
    reveal(at);
  };
  // Thresholds stay in order, so one pushes the others along.
  const move = (moved, gap) => {
    held = moved;
    sliders.forEach((slider, i) => {
      slider.value = i === moved ? gap : (i < moved ? Math.min : Math.max)(slider.value, gap);
    });
    show((slider) => slider.value);
  };
  const nearest = (event, xs) => {
    const { x } = new DOMPoint(event.clientX, 0).matrixTransform(picture.getScreenCTM().inverse());
    const distances = xs.map((other) => Math.abs(other - x));
    return distances.indexOf(Math.min(...distances));
  };
  const grab = (event) => {
    // The small offset lets two thresholds in one gap be pulled apart.
    const xs = sliders.map((slider, i) => gaps[slider.value] + i / 10);
    move(nearest(event, xs), nearest(event, gaps));
  };

  new ResizeObserver(() => reveal(sliders.map((slider) => slider.value))).observe(frame);
  form.oninput = ({ target }) => move(sliders.indexOf(target), target.value);
  form.onreset = () => show((slider) => slider.defaultValue);
  // A mouse drags. A finger taps, since a swipe scrolls and so ends with no `pointerup`.
  picture.onpointerdown = (event) => {
    if (event.pointerType !== "mouse") return;
    picture.setPointerCapture(event.pointerId);
    grab(event);
  };
  picture.onpointermove = (event) => {
    const dragging = event.pointerType === "mouse" && picture.hasPointerCapture(event.pointerId);
    if (dragging) move(held, nearest(event, gaps));
  };
  picture.onpointerup = (event) => {
    if (event.pointerType !== "mouse") grab(event);
  };
  picture.onclick = () => sliders[held].focus({ preventScroll: true });
}
