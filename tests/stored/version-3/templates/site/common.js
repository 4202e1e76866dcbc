// Helpers for the other scripts. Text always enters the page as a text node, never as markup.
// A project can replace any one script with its copy from an earlier release. So a function that
// one script calls in another keeps its name and its file, and a script declares only its own.
"use strict";

function make(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function makeSvg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// Calls back once the element is shown, and again whenever its width changes.
function onWidth(element, callback) {
  let last = 0;
  const check = () => {
    if (element.clientWidth && element.clientWidth !== last) callback((last = element.clientWidth));
  };
  check();
  // A callback that resizes the element must not run inside its own observer.
  new ResizeObserver(() => requestAnimationFrame(check)).observe(element);
}

// Keeps a control's state in the browser's history, so that back, forward and reload restore it.
function remembered(key, current, restore) {
  const save = () => history.replaceState({ ...history.state, [key]: current() }, "");
  if (history.state?.[key] !== undefined) restore(history.state[key]);
  addEventListener("hashchange", save);
  return save;
}

const counted = (number) => number.toLocaleString("en");

// What cannot fit the page scrolls within itself, so that the page does not.
function scrollWithin(element) {
  const frame = make("div", { class: "scrolls" });
  element.replaceWith(frame);
  frame.append(element);
  const check = () => {
    const overflows = frame.scrollWidth > frame.clientWidth + 1;
    frame.classList.toggle("fits", !overflows);
    // A keyboard can scroll only what it can focus.
    if (overflows) frame.tabIndex = 0;
    else frame.removeAttribute("tabindex");
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(check));
  observer.observe(frame);
  observer.observe(element);
}
