/** Strings always become text nodes, which is what keeps users' text from being markup. */
export type Content = Node | string | false | undefined | readonly Content[];

type Attributes = Readonly<Record<string, string | number | undefined>>;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...content: Content[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) created.setAttribute(name, String(value));
  }
  fill(created, content);
  return created;
}

export function fill(parent: Element, content: Content): void {
  parent.replaceChildren(...nodesOf(content));
}

function nodesOf(content: Content): (Node | string)[] {
  if (!content) return [];
  return typeof content === 'string' || content instanceof Node ? [content] : content.flatMap(nodesOf);
}

export function block(className: string, ...content: Content[]): HTMLElement {
  return element('div', { class: className }, content);
}

export function card(title: Content, ...content: Content[]): HTMLElement {
  return block('card', title && element('h3', {}, title), content);
}

export function note(...content: Content[]): HTMLElement {
  return element('p', { class: 'note' }, content);
}

export function list(items: readonly Content[]): HTMLElement {
  return element(
    'ul',
    { class: 'list' },
    items.map((item) => element('li', {}, item)),
  );
}

/** A part of the page with a link in the navigation. */
export interface Section {
  readonly id: string;
  readonly title: string;
  draw(): Content;
}
