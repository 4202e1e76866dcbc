// Keeps formulas right on a machine that has no font made for mathematics. There Chromium gives a
// root or a bracket the height of one line, so the root of a fraction seems to cover only its top.
"use strict";

function mathElement(tag, ...children) {
  const element = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  element.append(...children);
  return element;
}

// Whether a root's sign grows to the height of what stands beside it.
function rootsStretch() {
  const sign = mathElement("mo", "√");
  sign.setAttribute("stretchy", "true");
  const space = mathElement("mspace");
  space.setAttribute("height", "6em");
  const probe = document.body.appendChild(mathElement("math", mathElement("mrow", sign, space)));
  const stretches = sign.getBoundingClientRect().height > space.getBoundingClientRect().height / 2;
  probe.remove();
  return stretches;
}

// A formula that is hidden has no size, so this waits for the element to be laid out.
function whenSized(element, callback) {
  const observer = new ResizeObserver(() => {
    if (!element.getBoundingClientRect().height) return;
    observer.disconnect();
    requestAnimationFrame(callback);
  });
  observer.observe(element);
}

// Scales a sign so that it is as tall as `target`, and level with it.
function stretchTo(sign, target) {
  const from = sign.getBoundingClientRect();
  const to = target.getBoundingClientRect();
  // On a slide, a pixel of the screen is not a pixel of the layout.
  const shift = (100 * (to.top - from.top)) / from.height;
  sign.style.transformOrigin = "top";
  sign.style.transform = `translateY(${shift}%) scaleY(${to.height / from.height})`;
}

function redrawRoot(root) {
  const sign = mathElement("mspace");
  sign.setAttribute("class", "root-sign");
  sign.setAttribute("height", "0.7em");
  const body = mathElement("mrow", ...root.childNodes);
  body.setAttribute("class", "root-body");
  const drawn = mathElement("mrow", sign, body);
  drawn.setAttribute("aria-roledescription", "square root");
  root.replaceWith(drawn);
  whenSized(body, () => stretchTo(sign, body));
}

function stretchBracket(bracket) {
  const row = bracket.parentElement;
  const height = (element) => element.getBoundingClientRect().height;
  whenSized(row, () => {
    if (height(row) > 1.5 * height(bracket)) stretchTo(bracket, row);
  });
}

// Unicode's italic and script letters would be empty boxes, so ordinary letters stand in for them.
function useOrdinaryLetter(name) {
  const letter = name.textContent;
  if (/^[\u{1d49c}-\u{1d4cf}]$/u.test(letter)) {
    name.textContent = letter.normalize("NFKC");
    name.setAttribute("mathvariant", "normal");
  } else if (/^\p{L}$/u.test(letter) && !name.hasAttribute("mathvariant")) {
    name.classList.add("slanted");
  }
}

// A combining hat has no width of its own, so it would stand to the left of its letter.
function centreHat(accent) {
  if (accent.textContent === "\u0302") accent.textContent = "ˆ";
}

// This comes before any script that measures a formula.
if (document.querySelector("math") && !rootsStretch()) {
  document.querySelectorAll("msqrt").forEach(redrawRoot);
  document.querySelectorAll('mrow > mo[stretchy="true"]').forEach(stretchBracket);
  document.querySelectorAll("mi").forEach(useOrdinaryLetter);
  document.querySelectorAll("mover > mo").forEach(centreHat);
}
