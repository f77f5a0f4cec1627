// A layer's labels, which an admin may rename, merge or archive while a draft is open.

/**
 * @typedef {object} Label
 * @property {number} id
 * @property {string} name
 * @property {string} colour
 * @property {string} key
 * @property {string} description
 * @property {boolean} archived
 * @property {number | null} merged_into
 */

export class Labels {
  /** @param {Label[]} all */
  constructor(all) {
    this.all = all;
    this.byId = new Map(all.map((label) => [label.id, label]));
    this.active = all.filter((label) => !label.archived && label.merged_into === null);
  }

  /**
   * The label that an id stands for now.
   * @param {number} id
   * @returns {Label}
   */
  get(id) {
    const label = this.byId.get(id);
    if (label) return label.merged_into === null ? label : this.get(label.merged_into);
    // Edits that wait in the browser may be newer than the labels that this page has heard of.
    const unknown = { name: `Label ${id}`, colour: "#888888", key: "", description: "" };
    return { ...unknown, id, archived: true, merged_into: null };
  }

  /** @param {string} key */
  withKey(key) {
    return this.active.find((label) => label.key.toLowerCase() === key);
  }
}

/**
 * What an admin did to the labels, in sentences.
 * @param {Label[]} before
 * @param {Labels} now
 */
export function changesBetween(before, now) {
  const was = new Labels(before);
  return now.all.flatMap((label) => {
    const { id, name, key, description, merged_into } = label;
    const old = was.byId.get(id);
    const [wasActive, active] = [old && was.active.includes(old), now.active.includes(label)];
    const keyed = key ? `the key ${key.toUpperCase()}` : "no key";
    if (!active && !wasActive) return [];
    if (merged_into !== null) return [`${name} now counts as ${now.get(id).name}.`];
    if (!active) return [`${name} is archived.`];
    if (!old || !wasActive) return [`${name} is ${old ? "back" : "new"}, with ${keyed}.`];
    return [
      ...(old.name === name ? [] : [`${old.name} is now called ${name}.`]),
      ...(old.key === key ? [] : [`${name} now has ${keyed}.`]),
      ...(old.description === description ? [] : [`${name} now means: “${description}”`]),
    ];
  });
}
