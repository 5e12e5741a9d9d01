// Writes the document out as it is drawn, with what the computed styles say marked on each element.
// Shadow trees and frames of its own origin are written in place; code and stylesheets are left out.
// With a `height`, that of the picture, each element that has text is marked with its box.
({marks: names, height, area}) => {
  const {RENDERED, HIDDEN, NARROW, STRUCK, SIZE, APART, RAISED, BOX} = names;
  const VOID = new Set("area base br col embed hr img input link meta param source track wbr".split(" "));
  const SKIPPED = new Set("style noscript template path".split(" "));
  const INLINE = new Set("a abbr b bdi data del em font i ins label s small span strong time u".split(" "));
  const out = [], copies = [];
  const quote = text => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

  const hiddenWhenWide = [];
  for (const sheet of document.styleSheets) {
    try {
      for (const group of sheet.cssRules)
        if (group.media?.mediaText.includes("min-width") && matchMedia(group.media.mediaText).matches)
          for (const rule of group.cssRules ?? [])
            if (rule.style?.display === "none") hiddenWhenWide.push(rule.selectorText);
    } catch {}  // Another origin's rules cannot be read.
  }

  function matchesBackground(element, style) {
    for (let node = element; node; node = node.parentElement) {
      const behind = getComputedStyle(node);
      if (behind.backgroundImage !== "none" || behind.position === "absolute") return false;
      if (behind.backgroundColor !== "rgba(0, 0, 0, 0)") return behind.backgroundColor === style.color;
    }
    // A missing stylesheet may have painted the background.
    return style.color === "rgb(255, 255, 255)" && !document.querySelector("link[rel~=stylesheet]");
  }

  function isHidden(element, style, parent) {
    if (style.display === "none") return true;
    if (style.visibility !== "visible" && style.visibility !== parent?.visibility) return true;
    const fadingIn = style.transform !== "none" || style.transitionDuration !== "0s"
      || style.animationName !== "none";
    if (style.opacity === "0" && !fadingIn) return true;
    if (!element.firstElementChild) {
      if (parseFloat(style.fontSize) < 2) return true;
      if (element.style?.color && matchesBackground(element, style)) return true;
    }
    if (parseFloat(style.textIndent) <= -999 || /^rect\(([01]px,? ?){4}\)/.test(style.clip)) return true;
    const clips = style.overflow === "hidden" && style.display !== "inline" && style.display !== "contents";
    if (!clips && style.position === "static") return false;
    const box = element.getBoundingClientRect();
    if (!element.getClientRects().length) return false;  // Inside something hidden, which has its own mark.
    if (clips && (box.width <= 1 || box.height <= 1) && parent?.visibility === "visible") return true;
    return (box.right + scrollX < 0 && box.left < -900) || (box.bottom + scrollY < 0 && box.top < -900);
  }

  function marks(element, style, parent) {
    const found = parent ? [] : [RENDERED + '="1"'];
    if (isHidden(element, style, parent)) found.push(HIDDEN);
    if (style.display === "none" && hiddenWhenWide.some(selector => element.matches(selector)))
      found.push(NARROW);
    if (style.textDecorationLine.includes("line-through")) found.push(STRUCK);
    if (style.fontSize !== parent?.fontSize || /^(h\d|small|big)$/.test(element.localName))
      found.push(`${SIZE}="${Math.round(parseFloat(style.fontSize)) || 0}"`);
    if (INLINE.has(element.localName) || element.localName.includes("-")) {
      if (style.display !== "inline" || parseFloat(style.marginLeft) > 1) found.push(APART);
      const smaller = parseFloat(style.fontSize) < 0.85 * parseFloat(parent?.fontSize);
      if (style.verticalAlign === "super" || (smaller && /top/.test(style.verticalAlign))) found.push(RAISED);
    }
    return found;
  }

  // The part of an element that the picture shows, given its frame's corner and what its ancestors cut off.
  function clipped(element, {x, y, left, top, right, bottom}) {
    const box = element.getBoundingClientRect();
    return {
      x, y, left: Math.max(left, box.left + x), top: Math.max(top, box.top + y),
      right: Math.min(right, box.right + x), bottom: Math.min(bottom, box.bottom + y),
    };
  }

  function write(node, parent, depth, view) {
    if (node.nodeType === Node.TEXT_NODE) return out.push(quote(node.data));
    if (node.nodeType !== Node.ELEMENT_NODE || SKIPPED.has(node.localName)) return;
    if (node.nextElementSibling?.hasAttribute("data-versus-copy")) return;  // Only the rows in view.
    if (node.hasAttribute("data-versus-copy")) { copies.push(node); view = null; }
    let tag = node.localName;
    if (tag === "script" && !node.type?.includes("json")) return;
    const style = getComputedStyle(node), framed = /^i?frame$/.test(tag) && node.contentDocument?.body;
    const gap = /^i?frame$/.test(tag) && !framed && /^\d+$/.exec(node.getAttribute("data-versus-frame"));
    const attributes = new Map(), box = view && clipped(node, view);
    const isShown = box && box.right - box.left >= 1 && box.bottom - box.top >= 1;
    if (isShown && (node.textContent.trim() || node.value || node.shadowRoot))
      attributes.set(BOX, [box.left, box.top, box.right - box.left, box.bottom - box.top].map(Math.round).join(" "));
    if (box && framed) {
      const {left, top} = node.getBoundingClientRect();
      view = {...box, x: box.x + left + node.clientLeft, y: box.y + top + node.clientTop};
    } else if (box && style.overflow !== "visible" && !/^(html|body)$/.test(tag)) view = box;
    for (const {name, value} of node.attributes)
      if (!/^(on|data-versus-|srcdoc)|[^\w:.-]/.test(name) && !value.startsWith("data:"))
        attributes.set(name, value);
    if (tag === "input" && node.type !== "password") attributes.set("value", node.value);
    if (tag === "input") node.checked ? attributes.set("checked", "") : attributes.delete("checked");
    if (tag === "option") node.selected ? attributes.set("selected", "") : attributes.delete("selected");
    if (framed || gap || tag === "frameset" || (tag === "body" && depth > 2)) tag = "div";
    const written = [...attributes].map(([name, value]) => `${name}="${quote(value)}"`);
    out.push(`<${[tag, ...marks(node, style, parent), ...written].join(" ")}>`);
    if (VOID.has(tag)) return;
    if (tag === "script") out.push(node.textContent.replaceAll("</", "<\\/"));
    else if (gap) out.push(`<!--frame ${gap[0]}-->`);
    else {
      const assigned = node.assignedNodes?.() ?? [];
      const children = framed ? [framed] : assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
      for (const child of children) write(child, style, depth + 1, view);
    }
    out.push(`</${tag}>`);
  }

  const view = height && (window === top
    ? {x: scrollX, y: scrollY, left: 0, top: 0, right: innerWidth, bottom: height}
    : area && {
      x: area.x + (area.width - innerWidth) / 2, y: area.y + (area.height - innerHeight) / 2, // Past its border.
      left: area.x, top: area.y, right: area.x + area.width, bottom: area.y + area.height,
    });
  if (window !== top) write(document.body, getComputedStyle(document.documentElement), 3, view);
  else {
    out.push("<!DOCTYPE html>");
    write(document.documentElement, null, 1, view);
  }
  for (const copy of copies) copy.remove();
  return out.join("").toWellFormed();
}
