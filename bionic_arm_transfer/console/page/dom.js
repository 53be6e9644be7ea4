// Building the page's elements. Text only ever enters as text, so no name can become markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// Rebuilds a list only when its items change, so that a click or a tooltip is not lost.
export function setItems(target, items, build) {
  const key = JSON.stringify(items);
  if (target.itemsKey === key) return;
  target.itemsKey = key;
  target.replaceChildren(...items.flatMap(build));
}

export function onTab(tabs, choose) {
  for (const tab of tabs.children) {
    tab.onclick = () => {
      for (const other of tabs.children) other.setAttribute("aria-pressed", other === tab);
      choose(tab.value);
    };
  }
}

export const inWords = (name) => name.replaceAll("_", " ");
