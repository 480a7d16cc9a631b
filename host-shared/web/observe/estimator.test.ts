import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { estimator } from "./estimator.ts";

test.each(
  Object.entries({
    Vietnamese: `Thư viện thành phố sẽ mở cửa trở lại vào thứ hai tuần sau, khi việc sửa chữa mái nhà đã hoàn thành. Người đọc
      có thể mượn tối đa năm cuốn sách trong ba tuần và gia hạn qua điện thoại. Trẻ em dưới mười tuổi cần có người lớn đi
      cùng. Phòng đọc ở tầng hai có máy tính miễn phí, nhưng bạn nên đăng ký trước vì số lượng chỗ ngồi có hạn.`,
    Turkish: `Şehir kütüphanesi, çatı onarımı tamamlandıktan sonra gelecek pazartesi yeniden açılacak. Okuyucular üç hafta
      için en fazla beş kitap ödünç alabilir ve süreyi telefonla uzatabilir. On yaşından küçük çocukların yanında bir
      yetişkin bulunmalıdır. İkinci kattaki okuma salonunda ücretsiz bilgisayarlar var, ancak önceden yer ayırtmanız gerekiyor.`,
    French: `La bibliothèque municipale rouvrira lundi prochain, une fois les travaux de toiture terminés. Les lecteurs peuvent
      emprunter cinq livres pendant trois semaines et prolonger le prêt par téléphone. Les enfants de moins de dix ans
      doivent être accompagnés. La salle du deuxième étage propose des ordinateurs gratuits, mais il vaut mieux réserver.`,
    Walloon: `Li bibioteke del veye si va rdrovi londi ki vént, cwand les ovraedjes å toet seront fwaits. Les lijheus polèt
      epronter cénk lives po troes samwinnes, et rlongui l' tins på telefone. Les efants di moens d' dijh ans dvèt esse
      avou ene grande djin. Dins l' såle do deujhinme ostaedje, i gn a des copiutreces po rén, mins i våt mî d' rezerver.`,
  }),
)("the estimate for %s is close to o200k_base, and not much too low", (_, wrapped) => {
  const text = wrapped.replace(/\s+/g, " ");
  const ratio = countTokens(text) / estimator.count(text);
  expect(ratio).toBeGreaterThan(0.82);
  expect(ratio).toBeLessThanOrEqual(1.05);
});
