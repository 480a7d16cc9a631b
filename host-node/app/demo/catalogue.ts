export type Product = { id: number; name: string; cents: number; stock: number };

const MATERIALS = "Ash Bamboo Brass Ceramic Copper Enamel Glass Iron Maple Oak Steel Walnut".split(" ");
const STYLES = "Classic Folding Large Nordic Small".split(" ");
const WARES = "bowl caddy grinder jug kettle ladle lantern scoop sieve tray".split(" ");

/** Every style of every ware in every material: 600 rows, with prices and stock that vary but never change. */
export function createCatalogue(): Product[] {
  const names = STYLES.flatMap((style) =>
    MATERIALS.flatMap((material) => WARES.map((ware) => `${style} ${material.toLowerCase()} ${ware}`)),
  );
  return names.map((name, index) => ({
    id: index + 1,
    name,
    cents: 900 + ((index * 37) % 113) * 50,
    stock: 3 + ((index * 7) % 19),
  }));
}

export const dollars = (cents: number): string => `$${(cents / 100).toFixed(2)}`;
