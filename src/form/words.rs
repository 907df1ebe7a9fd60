//! What sites say after a form is sent. Each list is split at `|`, and a space stands for the edge of a word.

/// Names a captcha, whatever else the line says.
pub const CAPTCHA: &str = "\
    captcha|textcha|altcha|turnstile|robot| human| bot |anti spam|antispam|spam check|spam protection|security code|\
    security check|security question|security answer|verification code|verification question|confirmation code|\
    code from the|code shown|code in the|from the image|in the image|from the picture|in the picture|sicherheitscode|\
    sicherheitsabfrage|sicherheitsfrage|code de sécurité|código de seguridad|código de segurança|\
    codice di sicurezza|капч|с картинки|проверочный код|验证码|驗證碼|画像認証|자동입력|보안문자";

/// Names a captcha, unless the line names something else too.
pub const CAPTCHA_OR_OTHER: &str = "\
    \x20code | answer|verif|challenge|puzzle| sum | math|calculation|question| token |spam|antwort|réponse|respuesta|\
    resposta|risposta|código|codice| kod| код|ответ|验证|認証";

/// An error that names these is never put down to the captcha alone.
pub const CREDENTIALS: &str = "\
    password|passphrase|user name|username|credentials|passwort|kennwort|benutzername|mot de passe|contraseña|senha|\
    wachtwoord|hasło|парол|логин|密码|密碼|パスワード|비밀번호|one time|two factor|2fa|authenticat| sms | card | cvv | cvc ";

pub const OTHER_SUBJECTS: &str = "\
    e mail|email|account|phone| name |address|payment|coupon|promo|discount|voucher|gift|invit|postal| zip |\
    referral| file | date |amount|stock|terms|csrf|session";

/// Makes an error of a line that the page does not mark as one.
pub const FAILURE: &str = "\
    wrong|incorrect|invalid|not valid|not correct|isn t correct|not right|failed|failure|mismatch|not match|\
    n t match|rejected|refused|unsuccess|could not|couldn t|was not |wasn t|unable to|already taken|already exists|\
    already in use|already registered|is taken|too short|too many|not found|falsch|ungültig|fehlgeschlagen|erroné|\
    inválid|errad|errat|non valid|onjuist|ongeldig|nieprawidłow|błędn|неверн|неправильн|ошибк|错误|錯誤|不正确|失败|\
    正しくありません|間違|잘못|일치하지";

/// The same, in an alert.
pub const DEMAND: &str = "error|required|missing|expired|must |please complete|please solve|please verify|please confirm|try again|fehler|erreur";

pub const SUCCESS: &str = "\
    thank|success|welcome|been sent|was sent|message sent|saved|received|submitted|posted|published|subscribed|\
    created|placed|signed in|logged in|result|matches|danke|erfolg|gesendet|ergebnis|merci|succès|envoyé|résultat|\
    gracias|éxito|enviad|obrigad|sucesso|grazie|bedankt|dziękuj|спасибо|успешно|отправлен|результат|成功|谢谢|感谢|\
    结果|ありがとう|完了|감사|완료";

/// In the address of a request that only serves the captcha.
pub const CAPTCHA_TRAFFIC: &str =
    "captcha|challenge|altcha|turnstile|geetest|arkose|redeem|puzzle|securimage|refresh|renew";

/// In the address of a request that doesn't commit a form.
pub const NOT_COMMITTING: &str = "validat|preview|autosave|draft|stash|availab|suggest|autocomplete|strength|collect|analytics|track|telemetry|beacon";

pub fn has_any(text: &str, list: &str) -> bool {
    list.split('|').any(|word| text.contains(word))
}

/// In lower case, with one space in place of whatever is no letter or digit, and at either end.
pub fn fold(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".into(), |folded: String, word| folded + &word.to_lowercase() + " ")
}
