import type { WebResponse } from "../net/http/http.ts";
import type { Page } from "./contract/page.ts";
import { extractPage } from "./extract/index.ts";
import { StaticPage } from "./static/page.ts";

/** Reads a stored response outside any session, so nothing is fetched. Fails only with `limit_exceeded`. */
export const readPage = (response: WebResponse): Page => extractPage(new StaticPage(response).snapshot());
