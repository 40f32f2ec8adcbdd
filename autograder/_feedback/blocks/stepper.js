{
  const stepper = document.currentScript.parentNode;
  const steps = [...stepper.querySelectorAll("details")];
  const slider = stepper.querySelector("input");
  const [back, next] = stepper.querySelectorAll("button");

  const scrollToChange = (step) => {
    const drawing = step.querySelector(".drawing");
    const changed = drawing.querySelector(".changed");
    if (!changed) return;
    const below = changed.getBoundingClientRect().bottom - drawing.getBoundingClientRect().bottom;
    if (below > 0) drawing.scrollTop += below + 20;
  };
  const show = (by) => {
    slider.value = Number(slider.value) + by;
    steps.forEach((step, n) => {
      step.open = true;
      step.parentNode.hidden = n !== Number(slider.value);
    });
    scrollToChange(steps[slider.value]);
  };
  const move = (by) => {
    show(by);
    stepper.scrollIntoView({ block: "nearest" });
  };

  back.onclick = () => move(-1);
  next.onclick = () => move(1);
  slider.oninput = () => show(0);
  stepper.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && event.target !== slider && !event.altKey) {
      event.preventDefault();
      slider.focus({ preventScroll: true });
      move(by);
    }
  };
  stepper.querySelector("nav").hidden = false;
  show(0);
}
