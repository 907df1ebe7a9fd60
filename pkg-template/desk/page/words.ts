// What labels and names say about a control, in the languages that the desk knows.

const anyOf = (words: string) => new RegExp(`(?<!\\p{L})(?:${words})`, "iu");

export const PASSWORD =
  /pass\s?word|passwd|passphrase|\bpwd\b|passwort|kennwort|mot de passe|contraseña|senha|wachtwoord|hasło|парол|密码|密碼|パスワード|비밀번호/i;
export const PAYMENT =
  /card.?(?:num|no\b|code|exp|holder)|(?:credit|debit).?card|\bcc.?(?:num|exp|csc)|\b(?:cvv2?|cvc2?|csc|iban)\b|expir(?:y|ation)|(?:account|routing).?number|sort.?code|kartennummer|numéro de carte|número de (?:la )?tarjeta|卡号|カード番号/i;

/** For an id, a class or a field's name. */
export const CAPTCHA_NAME = /captcha|challenge|anti.?(?:spam|bot)|seccode|quiz|textcha|\bqa.?answer|puzzle/i;
/** For a label. */
export const QUESTION = /[?？؟]|\d\s*(?:[-+×*=]|plus|minus|times)\s*\d|question|human|robot|spam|\bfrage|вопрос|问题/i;
/** What a form asks for its own sake. */
export const OWN_QUESTION = /what(?: i|.)s your|did you (?:hear|find)|can we help|would you like/i;
/** For a lone box to tick, whose question is otherwise about terms or a newsletter. */
export const HUMAN = /human|robot|spam|mensch|humain|робот|机器人/i;
/** For a field's name. */
export const QUESTION_NAME = /question|answer/i;

export const RENEWS =
  /refresh|reload|renew|regenerate|redraw|(?:new|another|different|other|change)\W+(?:the\W+)?(?:code|image|picture|captcha|question|challenge|puzzle|one|text|word)|try another|can.?t read|not readable|unreadable|neue[sn]?\W+(?:bild|code|captcha)|neu laden|(?:autre|nouvelle) image|actualiser|rafraîchir|otra imagen|recargar|actualizar|atualizar|обнови|друг(?:ую|ой)|换一|換一|看不清|刷新|更新|새로고침|[↻↺⟳⟲🔄🔃]/iu;

export const VERIFIES = anyOf("verify|continue|check|save|post|next|go\\b|ok\\b|weiter|valider|验证|确定");

export const DISMISSES = anyOf(
  "accept|agree|i agree|allow|reject|decline|deny|refuse|close|dismiss|cancel|skip|later|not now|no,? thank|got it|" +
    "understand|understood|ok(?:ay)?(?!\\p{L})|continue|necessary|essential|akzeptier|zustimmen|ablehnen|schließen|" +
    "verstanden|fermer|acept|rechaz|cerrar|aceit|fechar|accett|chiudi|akkoord|sluiten|принять|закрыть|同意|关闭|" +
    "閉じる|[x×✕✖✗](?!\\p{L})",
);
export const CONSENT = /cookie|consent|gdpr|datenschutz|confidentialité|privacidad/i;

/** Never taken for a part of a captcha, wherever it stands. */
export const HARMS = anyOf(
  "delete|remove|erase|destroy|deactivate|unsubscribe|(?:log|sign).?(?:out|off)|(?:close|cancel)\\W+(?:\\w+\\W+)?" +
    "(?:account|order|subscription)|buy|purchase|transfer|löschen|supprimer|eliminar|excluir|удалить|删除|削除",
);
