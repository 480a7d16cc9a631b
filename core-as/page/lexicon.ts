// The little that ranking knows of languages. Everything else comes from the page itself.

/** A goal that starts with one of these asks for a fact. They are rare on pages, so rarity alone would overrate them. */
export const QUESTION_WORDS =
  "what which who whom whose when where why how is are was were does did can could should will would " +
  "quel quelle quels quelles qui quand où pourquoi comment combien welche welcher welches wer wann wo warum wie " +
  "qué cuál cuáles quién cuándo dónde cómo cuánto cuántos cuántas qual quem quando onde quanto quale chi dove perché " +
  "wat welke waar hoe что какой какая какие кто когда где почему как сколько ما ماذا متى أين كيف كم هل מה מי מתי איפה איך כמה";

export const STOP_WORDS =
  "a an the of to in on at by for from with about as and or but if that this these those it its be been has have had " +
  "do i me my we our you your he his she her they their there than then so s t any some many much into please " +
  "le la les l un une des du de d et ou à au aux en dans sur pour par avec est sont ce cet cette ces il elle que qu se " +
  "der die das den dem ein eine einen einem einer und oder ist sind im zu zum zur mit von für auf ich es wird " +
  "el los las una del al y con por para su lo o os um uma da no na em di che è gli het een van " +
  "и в на с по о из к для это في من على إلى عن هو هي של את על עם " +
  "什么 什麼 多少 怎么 怎麼 如何 哪些 哪里 哪裡 です ます すか した 的 了 是 在 吗 嗎 呢 哪 这 這 何";

/** Words for one intent. A goal that holds one also finds the controls that hold another. `_` joins a phrase. */
export const INTENTS: string[] = [
  "login log_in sign_in signin log_on connexion connecter anmelden einloggen iniciar_sesión entrar accedi войти вход 登录 登入 ログイン 로그인",
  "logout log_out sign_out déconnexion abmelden cerrar_sesión sair выйти 退出 登出 ログアウト",
  "register sign_up signup join create_account inscription inscrire registrieren registrarse регистрация 注册 註冊 登録",
  "search find look_up query recherche chercher rechercher suche suchen buscar pesquisar cerca zoeken поиск найти 搜索 搜尋 検索 검색 بحث חיפוש",
  "subscribe newsletter feed rss atom notify abonner abonnieren suscribirse подписаться 订阅 訂閱 購読",
  "comment reply respond commentaire réagir kommentar kommentieren comentario комментарий 评论 留言 回应 コメント",
  "share tweet twitter partager teilen compartir поделиться 分享 共有",
  "next older forward more suivant weiter nächste siguiente далее 下一 次へ",
  "previous prev back newer earlier précédent zurück vorherige anterior назад 上一 前へ 戻る",
  "add create new ajouter créer hinzufügen neu añadir crear добавить создать 添加 新增 追加",
  "edit change modify update rename modifier bearbeiten ändern editar изменить 编辑 編輯 編集",
  "delete remove erase supprimer löschen eliminar borrar удалить 删除 刪除 削除",
  "save submit apply send enregistrer envoyer speichern senden guardar enviar сохранить отправить 保存 提交 送出 送信",
  "confirm yes sure ok confirmer oui bestätigen confirmar подтвердить 确认 確認",
  "download export install télécharger herunterladen descargar скачать 下载 下載 ダウンロード",
  "buy cart basket checkout order purchase acheter panier kaufen warenkorb comprar купить 购买 購買 購入",
  "contact email mail feedback contacter kontakt contacto контакты 联系 聯絡",
  "donate donation contribute don spenden donar 捐款",
  "print printable imprimer drucken imprimir печать 打印 列印 印刷",
  "history revisions versions historique versionsgeschichte historial история 历史 履歴",
  "language translate translation langue sprache idioma язык 语言 語言 言語",
  "home homepage accueil startseite inicio главная 首页 首頁 ホーム",
];

/** A question that holds one of these is answered by a number. */
export const QUANTITY_WORDS =
  "many much when year years date old long often percent percentage cost price number combien quand année prix " +
  "wann viel viele jahr kostet cuánto cuántos cuántas cuándo año quanto quando сколько когда كم متى כמה מתי " +
  "多少 幾 几 何時 哪年 いくら いつ 얼마 언제";
