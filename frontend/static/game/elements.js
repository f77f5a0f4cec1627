// Drawings and small buttons.

import { button } from "../editor/view/dom.js";

/**
 * An element of an SVG.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Node[]} children
 */
export function drawn(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @param {Node | string} face
 * @param {string} title
 * @param {() => void} onClick
 */
export const iconButton = (face, title, onClick) =>
  Object.assign(button("quiet", onClick, face), { title, ariaLabel: title });
