// Ordinary server-rendered HTML, with nothing in it for an agent's sake. No visitor's text is ever put in a page.

import { dollars, type Product } from "./catalogue.ts";

const page = (title: string, main: string): string => `<!doctype html>
<html lang="en"><meta charset="utf-8"><title>${title}</title>
<nav><a href="/catalogue">Catalogue</a></nav>
<main><h1>${title}</h1>${main}</main>`;

const tokenField = (token: string): string => `<input type="hidden" name="csrf_token" value="${token}">`;

export const loginPage = (token: string): string =>
  page(
    "Sign in",
    `<form method="post" action="/login">${tokenField(token)}
      <label>Email <input name="email" type="email" required></label>
      <label>Password <input name="password" type="password" required></label>
      <button>Sign in</button>
    </form>`,
  );

const row = ({ id, name, cents, stock }: Product): string =>
  `<tr><td><a href="/items/${id}">${name}</a></td><td>${dollars(cents)}</td><td>${stock}</td></tr>`;

export const cataloguePage = (products: Product[]): string =>
  page(
    "Catalogue",
    `<table><tr><th>Item</th><th>Price</th><th>In stock</th></tr>${products.map(row).join("\n")}</table>`,
  );

export const itemPage = ({ name, cents, stock }: Product, token: string, message?: string): string =>
  page(
    name,
    `${message ? `<p class="message success">${message}</p>` : ""}
    <p>Made by hand in small batches, and sent within two working days. Returns are free for a month.</p>
    <p>Price: ${dollars(cents)}</p>
    <p>In stock: ${stock}</p>
    <form method="post">${tokenField(token)}
      <label>Quantity <input name="quantity" type="number" min="1" value="1" required></label>
      <label><input name="gift" type="checkbox"> Gift wrap</label>
      <button>Place order</button>
    </form>`,
  );
