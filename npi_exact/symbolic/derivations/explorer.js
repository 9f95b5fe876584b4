// Shows the position that the sliders name. All positions are in the page already.
for (const form of document.querySelectorAll(".npi-derivation .explorer")) {
  const sliders = [...form.querySelectorAll("input[type=range]")];
  const picture = form.querySelector("svg");
  const gaps = form.dataset.gaps.split(",").map(Number);
  let held;

  const show = (gapOf) => {
    const at = sliders.map(gapOf).join();
    for (const part of form.querySelectorAll("[data-at]")) {
      part.classList.toggle("shown", part.dataset.at === at);
    }
  };
  // Thresholds stay in order, so one pushes the others along.
  const move = (moved, gap) => {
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

  form.oninput = ({ target }) => move(sliders.indexOf(target), target.value);
  form.onreset = () => show((slider) => slider.defaultValue);
  picture.onpointerdown = (event) => {
    // The small offset lets two thresholds in one gap be pulled apart.
    held = nearest(event, sliders.map((slider, i) => gaps[slider.value] + i / 10));
    picture.setPointerCapture(event.pointerId);
    move(held, nearest(event, gaps));
  };
  picture.onpointermove = (event) => {
    if (picture.hasPointerCapture(event.pointerId)) move(held, nearest(event, gaps));
  };
  picture.onclick = () => sliders[held].focus({ preventScroll: true });
}
