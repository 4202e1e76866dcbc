// Helpers for the other scripts. Text always enters the page as a text node, never as markup.
"use strict";

// Makes an HTML element with these attributes and children.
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

// Calls back with the element's width once it is shown, and again whenever that changes.
function onWidth(element, callback) {
  let lastWidth = 0;
  function check() {
    const width = element.clientWidth;
    if (!width || width === lastWidth) return;
    lastWidth = width;
    callback(width);
  }
  check();
  // A callback that resizes the element must not run inside its own observer.
  new ResizeObserver(() => requestAnimationFrame(check)).observe(element);
}

// Keeps a control's state in the browser's history, so that back, forward and reload restore it.
// `current` gives the state, and `restore` takes it. Returns a function that saves it.
function remembered(key, current, restore) {
  const save = () => history.replaceState({ ...history.state, [key]: current() }, "");
  if (history.state?.[key] !== undefined) restore(history.state[key]);
  addEventListener("hashchange", save);
  return save;
}

// Writes a count with commas, as the report does.
const counted = (number) => number.toLocaleString("en");

// What cannot fit the page scrolls within itself, so that the page does not.
function scrollWithin(element) {
  const frame = make("div", { class: "scrolls" });
  element.replaceWith(frame);
  frame.append(element);
  function check() {
    const overflows = frame.scrollWidth > frame.clientWidth + 1;
    frame.classList.toggle("fits", !overflows);
    // A keyboard can scroll only what it can focus.
    if (overflows) frame.tabIndex = 0;
    else frame.removeAttribute("tabindex");
  }
  const observer = new ResizeObserver(() => requestAnimationFrame(check));
  observer.observe(frame);
  observer.observe(element);
}
