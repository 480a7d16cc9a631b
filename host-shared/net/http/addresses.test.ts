import { expect, it } from "vitest";
import { isPublic } from "./addresses.ts";

const SPECIAL = `0.0.0.0 0.1.2.3 10.0.0.7 100.64.0.1 127.9.9.9 169.254.1.1 172.16.0.1 192.0.0.1 192.0.2.1 192.168.1.1 198.18.0.1
  224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.7 ::ffff:0:a00:7 64:ff9b::a00:7 64:ff9b:1::1 2002:a00:7::1
  2001::1 2001:db8::1 fc00::1 fd00::1 fe80::1%eth0 fec0::1 ff02::1 4000::1 name`;

it.each(SPECIAL.split(/\s+/))("%s is not public", (address) => expect(isPublic(address)).toBe(false));

it.each([
  "93.184.215.14",
  "172.32.0.1",
  "2606:2800::1",
  "::ffff:93.184.215.14",
  "64:ff9b::5db8:d70e",
  "2002:5db8:d70e::1",
])("%s is public", (address) => expect(isPublic(address)).toBe(true));
