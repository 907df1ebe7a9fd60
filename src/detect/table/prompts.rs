//! The words and names around sites' own captchas, and around the fields that resemble them. Phrases are written as
//! in `wording.rs`. Names are parts of an element's name, id or class, in lower case.

use std::sync::OnceLock;

use super::wording::{HUMAN_OR_ROBOT, PUZZLE_INSTRUCTIONS};

/// Selectors of a site's search box, which is on walls and forms alike and belongs to neither.
pub const SEARCH_BOXES: &str = "\
    input[type=search i]|input[name=q i]|input[name=s i]|input[name=k]|input[name=wd]|input[name=kw]|\
    input[name*=search i]:not([name*=research i])|input[id*=search i]:not([id*=research i])|input[name*=query i]|\
    input[name*=keyword i]|input[id*=keyword i]|input[id*=query i]";

/// Selectors of what may be dragged, held or clicked to answer.
pub const HANDLES: &str = "\
    input[type=range i]|[role=slider]|[role=button]|button:not([type=submit i])|input[type=button i]|[draggable=true]|div[tabindex]|canvas|\
    img[src*=captcha i]|div[class*=slid i]|span[class*=slid i]|div[id*=slid i]|div[class*=drag i]|div[class*=handle i]|\
    div[class*=knob i]|[onmousedown]|[onpointerdown]|\
    div[class*=hold i]:not([class*=holder i])|div[id*=hold i]:not([id*=holder i])";

/// A vendor's name, such as reCAPTCHA, is not the word.
pub const CAPTCHA: &str = "\
    captcha|капч|图形验证|图片验证|圖形驗證|画像認証|보안문자|보안 문자|kapça|کپچا|كابتشا|קאפצ";

/// Says that a field is there to keep programs out.
pub const AGAINST_PROGRAMS: &str = "\
    anti-spam|antispam|anti spam|spam protect|spam check|spam-check|spam prevent|spam question|spam test|spam control|\
    spamschutz|spam-schutz|prevent~ spam|against~ spam|stop~ spam|avoid~ spam|fight~ spam|reduce~ spam|spambot|\
    spam bot|spam robot|prevent~ automated|against automated|stop~ bots|prevent~ bots|keep~ bots|against~ bots|\
    anti-bot|antibot|bot check|robot check|human check|human test|humanity|re a human|not a machine|real person|\
    gegen spam|vor spam|ein mensch|contre~ spam|contra~ spam|evitar~ spam|ser humano|être humain|tegen spam|\
    essere umano|are a person|a person is fill|keep~ robots|stop~ robots|bot protection|bot test|\
    antyspam|антиспам|от спама|от робот|от ботов|від спаму|防垃圾|スパム対策|スパム防止|스팸 방지|自動入力";

/// Tells the visitor to read a picture.
pub const READ_THE_PICTURE: &str = "\
    characters you see|letters you see|text you see|code you see|characters shown|letters shown|code shown|text shown|\
    characters~ above|letters~ above|characters~ below|letters~ below|code above|code below|in the image|in the picture|\
    from the image|from the picture|on the image|on the picture|im bild|aus dem bild|abgebildet|de l'image|\
    dans l'image|de la imagen|en la imagen|da imagem|na imagem|'immagine|de afbeelding|z obrazka|z obrázku|resimdeki|\
    following char|these char|these letters|caractères suivants|эти цифры|на рисунке|\
    на картинке|с картинки|с изображения|з картинки|图中|图片中|画像の文字|画像に表示|그림의|pada gambar|trong hình";

/// What captchas are called, and second factors and cards' codes as well.
pub const CHECKS: &str = "\
    security|verif|vérif|confirmation code|validation code|control code|sicherheits|bestätigungscode|prüfcode|sécurité|\
    seguridad|segurança|sicurezza|beveiliging|weryfik|bezpečnost|kontroln|güvenlik|doğrulama|keamanan|провер|\
    защитн|безопасност|код подтвержд|контрольн|验证|驗證|認証|보안|bảo vệ|xác nhận|التحقق|امنیتی";

/// Forums ask strangers a question under these headings, and banks ask their customers.
pub const SECURITY_QUESTIONS: &str = "\
    security question|verification question|random question|sicherheitsfrage|sicherheitsabfrage|question de sécurité|\
    pregunta de seguridad|контрольный вопрос|验证问";

/// A question about the visitor's own life.
pub const ABOUT_THE_VISITOR: &str = " \
    you|maiden| pet|born|favo|mother|father|school|first | ihr| dein| sie |votre|vous| tu | su |ваш| вы |您|你";

pub const TASKS: &str = " \
    enter | type |retype| copy | solve | answer | write | fill | spell | repeat | name the|eingeben| geben sie| lösen|tippen|\
    saisi|entrez|recopie|tapez|introdu|ingres| escrib|digit|escreva|kopieer|inseris| voer | typ |wpisz|przepisz|opište|girin|\
    masukkan|nhập|введите|введіть|решите|напишите|输入|輸入|填写|入力|입력";

pub const THINGS_TO_COPY: &str = " \
    word | the code| letter| characters| the number | year| name the| wort| le mot| la palabra|слово";

pub const GESTURES: &str = "\
    and hold| hold |keep holding|keep~ pressed|long press|long-press| slide |the slider| move the | håll |\
    drag |swipe|gedrückt|schieb|ziehen|maintenez|appuyé|glisse|mantén|mantenga|mantenha|segure|desliz|desliç|deslice|\
    arrast|trascin|scorri|premuto|ingedrukt|schuif| sleep de|przesuń|przytrzymaj|přetáhn|podržte|kaydir|basili|geser|\
    tahan|kéo|удерж|ползун|перетащ|потяните|сдвиньте|утриму|повзун|滑块|滑动|滑動|拖动|拖動|按住|长按|長押し|スライド|\
    ドラッグ|밀어|드래그|길게";

pub const HOLDING: &str =
    "hold|pressed|håll|long press|gedrückt|appuyé|manten|mantén|segure|premuto|удерж|按住不|长按|長押し|길게";

/// A gesture only where there is a picture to click.
pub const CLICKS: &str = " click | tap |klicke|cliquez|haz clic|clique|нажмите|点击";

pub const SUM_WORDS: &str = " \
    plus | minus | times |sum of|multiplied|divided by| mal |summe| moins | fois | más | menos | mais | più | meno |\
    плюс|минус|加|减|足す|たす|더하기";

/// They set a sum only beside its figures.
pub const SUM_TASKS: &str = " add |sum of|subtract|calculate|addieren|rechnen|additionn|сложите";

/// Asks for one of several answers that are the same for everybody.
pub const PICKS: &str = "which of the|which one|select the icon|select the image|select the picture|welches der|lequel";

/// Any of these says what a sum is for.
pub const PEOPLE_OR_PROGRAMS: &str = "human|robot| bot|spam";

/// A second factor, a card's code, other codes that the visitor brings, and a picture's caption.
pub const OTHER_CODES: &str = " \
    discount|coupon|voucher| gift|back of|rückseite|au dos|reverso|describe|caption|alt text|who is|social security| \
    sent |resend|send code|get code|we emailed|we texted|received|authenticat| sms|text message|one-time|two-factor|2fa| otp|\
    your phone|your email|your e-mail|your app|your inbox| scan | qr| card|cvv|cvc|gesendet|geschickt|karte|envoyé|reçu| carte|\
    enviad|enviamos|tarjeta|cartão|inviat| carta|verzonden|kaart|wysłan| kart|gönder|dikirim|смс|отправ|карты|短信|\
    簡訊|手机|邮箱|获取|发送|送信|カード|전송|카드";

pub const TRAPS: &str = "\
    leave~ blank|leave~ empty|keep~ empty|keep~ blank|not fill|don't fill|ignore this|leer lassen|lassen~ leer|\
    nicht ausfüllen|laiss~ vide|ne pas remplir|en blanco|vacío|em branco|vuoto| leeg|puste|пустым|не заполня|留空";

/// The label of a captcha's setting.
pub const SETTING_LABELS: &str = "\
    setting|configur|einstellung|paramètre|настройк|设置|site key|secret|api key|public key|private key|length|\
    in seconds|in minutes|in pixels|default|threshold|before a captcha|before the captcha|before show|before requir|\
    number of fail|number of attempts|number of char|number of letters|enable~ captcha|shown to|shown when|\
    displayed to|displayed when|difficulty|strict|sensitiv|reorder";

pub const SUCCESS: &str = "verified|success|erfolgreich|успешно|验证通过|验证成功";

/// The answer boxes of phpBB, SMF, Discuz, MyBB, vBulletin and XenForo.
pub const KNOWN_BOXES: &str = "qa_answer|_vv[|seccodeverify|secanswer|imagestring|humanverify[|captcha_question_answer";

/// Names that only a captcha has.
pub const CAPTCHA_NAMES: &str = "\
    captcha|antispam|anti-spam|anti_spam|antibot|anti-bot|anti_bot|spamcheck|spam-check|spam_check|botcheck|bot-check|\
    bot_check|humancheck|human-check|human_check|humanverif|human-verif|human_verif|_human|not-robot|notrobot|\
    securimage|seccode|wpcf7-quiz|a-robot|robot-check|robot_check|robotcheck|bot-test|human-test|spamblock|qaptcha|\
    cptch|capcha|kaptcha|textcha|maptcha";

pub const CHECK_NAMES: &str = "verif|secur|vcode|checkcode|check_code|validatecode|authcode|imgcode|yzm|human|spam";

pub const ANSWER_NAMES: &str = "code|answer|guess|char|phrase|quiz|math|result|solution|response|_check";

/// With one of `CAPTCHA_NAMES`, these make up the name or label of the box itself, and of no setting. Longer words
/// come before their beginnings.
pub const PLAIN_WORDS: &str = "\
    answer|response|solution|solve|result|value|val|code|word|text|txt|input|field|box|string|entry|enter|type|please|\
    the|this|your|user|math|image|img|security|verification|verify|check|challenge|required|form|edit|login|register|\
    comment|contact|here|below|above|copy|id|wp|mw|tb";

pub const PERSONAL_NAMES: &str = "mail|phone|mobile|name|url|website|address|city|company|date";

/// Fields are called this, and so are whole forms, whose name each of their fields may begin with.
pub const FORM_NAMES: &str = "user|login|subject|title|summary|comment|author|message";

/// With `FORM_NAMES`, these name or label a text area that is for the visitor's own words.
pub const WRITING: &str = "feedback|body|content|descri|note|reason|reply|review|msg";

pub const OTHER_CODE_NAMES: &str = "\
    one-time|otp|2fa|mfa|sms|cvv|cvc|csc|card|zip|postal|postcode|coupon|promo|voucher|invit|visa|amex";

pub const TRAP_NAMES: &str = "honey|trap";

pub const SETTING_NAMES: &str = "\
    setting|config|option|secret|sitekey|site_key|site-key|api_key|apikey|public|private|attempt|tries|length|width|\
    height|timeout|threshold|limit|max_|_max|expir|font|theme|enable";

/// A form with a field such as `captcha_question` is where a captcha is set up.
pub const CAPTCHA_SETTINGS: &str = "question|key|secret|setting|config|option|enable|provider|attempt|length|message";

/// Pictures that are no puzzle.
pub const DECORATIONS: &str = "\
    icon|logo|avatar|flag|banner|thumb|screenshot|preview|example|sample|qr|card|cvv|cvc|refresh.|reload.|audio.";

/// Parts of many of the phrases above, which keep the list of hints short.
const STEMS: &str = "human|robot| bot|spam|робот|ботов|automated|image|picture|a real |验证";

/// The parts of phrases and names without which a prompt cannot be a captcha's. The readers report no other.
pub fn hints() -> Vec<&'static str> {
    static HINTS: OnceLock<Vec<&str>> = OnceLock::new();
    HINTS.get_or_init(shortest_parts).clone()
}

fn shortest_parts() -> Vec<&'static str> {
    let lists = [
        STEMS,
        CAPTCHA,
        CAPTCHA_NAMES,
        KNOWN_BOXES,
        HUMAN_OR_ROBOT,
        AGAINST_PROGRAMS,
        READ_THE_PICTURE,
        PUZZLE_INSTRUCTIONS,
    ];
    let mut hints: Vec<&str> = Vec::new();
    for phrase in lists.iter().flat_map(|list| list.split('|')) {
        if !hints.iter().any(|hint| phrase.contains(hint)) {
            hints.extend(phrase.split('~').max_by_key(|part| part.len()));
        }
    }
    hints
}

/// Hints for a prompt with a picture, a figure or a question mark.
pub fn weak_hints() -> Vec<&'static str> {
    [CHECKS, CHECK_NAMES, "random question"].iter().flat_map(|list| list.split('|')).collect()
}
