import PostalMime, { type Email } from "postal-mime";
import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import { failure } from "../../../../host-shared/base/errors/failure.ts";
import { utf8 } from "../../../../host-shared/base/values/json.ts";
import { textOfHtml } from "./html-text.ts";

type Piece = { type: "text"; value: string } | { type: "subMessage" };

/** The part of the parser that its types leave out. It is bundled, and the tests cover each use. */
type Internals = {
  root: { contentType: { multipart: string | false }; childNodes: unknown[]; getTextContent(): string };
  /** The forms that each stretch of the body comes in. */
  textMap: Map<unknown, { plain?: Piece[]; html?: Piece[] }>;
  textTypes: Set<string>;
  attachments: Email["attachments"];
  renderTextContent(): void;
  parse(raw: Uint8Array): Promise<Email>;
};

/** The library's own conversion of HTML would show hidden text, and no option replaces it. */
class TextParser extends (PostalMime as unknown as new () => Internals) {
  override renderTextContent(): void {
    for (const forms of this.textMap.values()) {
      if (forms.html && (forms.plain ?? []).every(isBlank)) forms.plain = forms.html.map((html) => this.#plain(html));
    }
    const { root } = this;
    const lacksItsBoundary = root.contentType.multipart && root.childNodes.length === 0;
    if (lacksItsBoundary) this.textMap.set(root, { plain: [{ type: "text", value: root.getTextContent() }] });
    this.textTypes = new Set(["plain"]);
    super.renderTextContent();
  }

  #plain(html: Piece): Piece {
    if (html.type !== "text") return html;
    try {
      return { type: "text", value: textOfHtml(html.value) };
    } catch (error) {
      if (!(error instanceof CounterfoilError)) throw error;
      const filename = "message.html";
      this.attachments.push({ filename, mimeType: "text/html", disposition: null, content: utf8(html.value) });
      return { type: "text", value: `[Too large or too deeply nested to be read. It is attached as ${filename}.]` };
    }
  }
}

const isBlank = (piece: Piece): boolean => piece.type === "text" && piece.value.trim() === "";

/** Parses MIME. The result has `text`, also where the message has only HTML. */
export function readMime(raw: Uint8Array): Promise<Email> {
  return new TextParser().parse(raw).catch((error: Error) => {
    throw failure("invalid_input", { path: "The message", problem: `cannot be read: ${error.message}` });
  });
}
