"use strict";
// DOM updates, number formats and polling, for the status page and the demo.

const POLL_INTERVAL_MILLIS = 1000;
const FETCH_TIMEOUT_MILLIS = 5000;

const getElement = id => document.getElementById(id);
const sumValues = values => values.reduce((total, value) => total + value, 0);

/** Creates an element. String children become text nodes, never markup. */
function createElement(tag, attributes, ...children) {
  const element = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children.filter(child => child !== ""));
  return element;
}

/**
 * Makes the children of `parent` equal to `children`, and changes only the nodes that differ. That preserves focus,
 * selection and open <details>, and a screen reader does not repeat an unchanged live region. An element with a
 * data-key attribute is matched by that key, and any other node by its index.
 */
function updateChildren(parent, children) {
  const nodes = children.map(child => (typeof child === "string" ? new Text(child) : child));
  const getKey = (node, index) => `${node.nodeName} ${node.dataset?.key ?? index}`;
  const existing = new Map([...parent.childNodes].map((node, index) => [getKey(node, index), node]));
  const updated = nodes.map((node, index) => {
    const target = existing.get(getKey(node, index));
    existing.delete(getKey(node, index));
    return target ? updateNode(target, node) : node;
  });
  const retained = new Set(updated);
  [...parent.childNodes].filter(node => !retained.has(node)).forEach(node => node.remove());
  const focused = document.activeElement;
  let cursor = parent.firstChild;
  for (const node of updated) {
    if (node === cursor) {
      cursor = cursor.nextSibling;
    } else {
      parent.insertBefore(node, cursor);
    }
  }
  // Moving a node removes its focus.
  if (focused !== document.activeElement) {
    focused?.focus({ preventScroll: true });
  }
}

function updateNode(target, source) {
  if (target.isEqualNode(source)) {
    return target;
  }
  if (target instanceof Text) {
    target.data = source.data;
    return target;
  }
  target.getAttributeNames()
    .filter(name => name !== "open" && !source.hasAttribute(name))
    .forEach(name => target.removeAttribute(name));
  source.getAttributeNames().forEach(name => target.setAttribute(name, source.getAttribute(name)));
  updateChildren(target, [...source.childNodes]);
  return target;
}

// Constructing a format is slow, and a route table formats thousands of numbers each second.
const INTEGER_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const FRACTION_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

function formatCount(value) {
  return (value < 10 ? FRACTION_FORMAT : INTEGER_FORMAT).format(value);
}

function formatPlural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function formatDuration(millis) {
  return millis < 1000 ? `${formatCount(millis)} ms` : `${formatCount(millis / 1000)} s`;
}

function formatTime(epochMillis) {
  return new Date(epochMillis).toLocaleTimeString("en-GB");
}

async function fetchJson(url, options = {}) {
  // Not a relative URL: fetch rejects one if the page's address contains a password.
  const address = new URL(url, location.origin + location.pathname);
  const response = await fetch(address, { ...options, signal: AbortSignal.timeout(FETCH_TIMEOUT_MILLIS) });
  if (!response.ok) {
    throw Object.assign(new Error(`HTTP status ${response.status}`), { status: response.status });
  }
  return response.json();
}

function describeFailure(error) {
  if (error.status === 401 || error.status === 403) {
    return `${error.message}; reload the page to sign in`;
  }
  return {
    TimeoutError: `no response within ${formatDuration(FETCH_TIMEOUT_MILLIS)}`,
    TypeError: "the server is unreachable",
    SyntaxError: "the response is not JSON; reload the page if the session has expired",
  }[error.name] ?? error.message;
}

/**
 * Calls `load` every second, one call at a time, and passes each result to `render`, with whether the previous call
 * failed. While calls fail, it shows an alert that ends with `advice`.
 */
async function pollServer(load, render, advice) {
  const alert = getElement("connection-alert");
  const title = document.title;
  let lastSuccessTime = null;
  let previousFailed = false;
  for (;;) {
    const interval = new Promise(resolve => setTimeout(resolve, POLL_INTERVAL_MILLIS));
    const data = await load().catch(error => {
      const age = lastSuccessTime ? ` The data is from ${formatTime(lastSuccessTime)}.` : "";
      document.title = "Connection lost · Surgepool";
      updateChildren(alert, [`Connection lost: ${describeFailure(error)}.${age} ${advice}`]);
    });
    document.body.classList.toggle("disconnected", !data);
    updateChildren(getElement("connection"), [data ? "Live" : "Retrying"]);
    if (data) {
      lastSuccessTime = Date.now();
      updateChildren(alert, []);
      if (previousFailed) {
        document.title = title;
      }
      try {
        render(data, previousFailed);
      } catch (error) {
        reportError(error);
      }
    }
    previousFailed = !data;
    await interval;
  }
}
