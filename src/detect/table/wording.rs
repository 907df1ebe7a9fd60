//! What walls and refusals say. No phrase decides alone. Phrases are written as `fold` leaves them, and a space
//! at either end stands for the edge of a word. `~` skips a few words within a sentence.

use crate::detect::limits::CONTENT_TEXT;

// One string a list, split at `|`, is far smaller in the binary than an array of strings.

/// Asks whether the visitor is a person.
pub const HUMAN_OR_ROBOT: &str = "\
    not a robot|not a bot|are you a robot|are you a bot|are you human|are you a human|you are human|you're human|\
    you are a human|you're a human|human or a bot|robot or human|bot or not|person or a robot|not robots|\
    aren't a robot|aren't a bot|human verification|prove your humanity|bot verification|you were a bot|\
    made by a human|i am human|i'm human|and not a script|anti-robot|kein roboter|kein bot|ein mensch sind|\
    ein mensch bist|pas un robot|êtes~ humain|no eres un robot|no soy un robot|no es un robot|eres~ humano|\
    usted es~ humano|ser humano o|não é um robô|não sou um robô|você é~ humano|non sei un robot|non sono un robot|\
    sei un essere umano|geen robot|een mens bent|nie jesteś robotem|jesteś człowiekiem|nejste robot|nie ste robot|\
    niste robot|nem robot|nu ești robot|inte är en robot|ikke er en robot|et ole robotti|robot olmadiğ|\
    insan olduğunuzu|bukan robot|anda~ manusia|không phải là robot|không phải là người máy|δεν είστε ρομπότ|\
    не робот|не бот|что вы человек|вы робот|що ви людина|не сте робот|لست روبوت|أنك إنسان|ربات نیستید|לא רובוט|\
    रोबोट नहीं|ไม่ใช่หุ่นยนต์|ไม่ใช่บอท|人机验证|人机认证|人机识别|人机身份|人機驗證|安全验证|安全驗證|不是机器人|\
    不是機器人|不是自动化|是真人|是人类|正常行为|ロボットではない|ロボットではあり|人間であること|로봇이 아|사람인지|\
    자동입력 방지|not a spam|really a person|anti-bot verif|verify yourself|you are not~ automated|\
    you're not~ automated|needs a human touch|are a human visitor|are~ human user|are a real person|\
    are a real human|are a real user|are a real visitor|you're a real person|you're a real human|\
    you're a real user";

/// Sets the visitor a task, or says that a check is running.
pub const TASKS: &str = "\
    checking your browser|verifying your browser|verify your browser|browser verification|checking your connection|\
    verifying your connection|request is being verified|browser is being checked|site connection is secure|\
    connection needs to be verified|wait for verification|wait while we verify your browser|\
    complete~ security check|complete~ captcha|solve~ captcha|pass~ captcha|complete the challenge|\
    complete the following challenge|characters you see|code is in the image|press & hold|\
    enable javascript and cookies to continue|browser wird überprüft|vérification de votre navigateur|vérifier votre navigateur|\
    verificando~ navegador|comprobando~ navegador|проверка браузера|проверяем ваш браузер|перевірка браузера|\
    пройдите проверку|пройти проверку|символы с картинки|код с картинки|完成验证|开始验证|协助验证|验证码校验|\
    验证后继续|检查您的浏览器|보안 확인을 완료|characters shown|characters in the|text in the image|\
    code in the image|solve~ puzzle~ continue|проверяем браузер|проверка вашего браузера|press and hold the button|\
    press and hold to|solve~ challenge below|solve~ challenge to|solve the following challenge|text you see|\
    进行浏览器~检测";

pub const PUZZLE_INSTRUCTIONS: &str = "\
    slide to verify|swipe to verify|slider~ verif|drag~ puzzle piece|slid~ the puzzle|drag~ the puzzle|\
    select all~ images|select all squares|verify to continue|deslice~ verificar|arraste~ quebra-cabeça|\
    glisse~ puzzle|передвиньте ползунок|滑块~验证|滑块~拼图|拖动滑块|滑动验证|依次点击|完成拼图|安全验证";

/// Says that the rest of the site lies behind the page.
pub const BARS_THE_WAY: &str = "\
    to continue|to proceed|before you continue|before continuing|one last step|one more step|to access th|\
    um fortzufahren|pour continuer|para continuar|per continuare|чтобы продолжить|以继续|继续访问|\
    прежде чем продолжить";

pub const WALL_TITLES: &str = "\
    just a moment|one moment|security check|security verification|robot check|bot check|ddos| captcha |\
    attention required|verification required|pardon our interruption|checking device|checking your|anti-bot|\
    antibot|client challenge|sicherheitsüberprüfung|vérification de sécurité|verificación de seguridad|\
    verificação de segurança|капча|проверка безопасности|验证码|访问验证|验证中心|보안 확인|antirobot|anti-robot";

/// A title, or a part of one, that says nothing else.
pub const CHECK_TITLES: &str = "\
    captcha|captcha challenge|captcha page|security check|security challenge|security verification|robot check|\
    bot check|browser check|bot protection|ddos protection|anti-ddos|antibot|anti-bot|antibot challenge page|\
    client challenge|challenge validation|pardon our interruption|sina visitor system|капча|проверка безопасности|\
    验证中心|访问验证|验证码中间页|滑动验证页面|安全检查|captcha verification|captcha required|human check|\
    proof of work|proof-of-work challenge|защита от ботов";

/// Said of a visitor, and so also a sign that the refusal is about automation.
pub const BANS: &str = "\
    you have been~ blocked|you've been~ blocked|you are~ blocked|you're~ blocked|you have been~ banned|\
    your request~ blocked|your request~ been denied|your ip~ blocked|your ip~ banned|your ip~ blacklist|\
    your ip~ restricted|ip has been blocked|ip address has been blocked|ip address is blocked|ip has been banned|\
    ip address has been banned|banned your ip|blocked your ip|blocked your request|your access~ blocked|\
    your access to this site has been limited|the request is blocked|this request~ blocked|\
    blocked by network security|browsing activity has been paused|ihre ip~ gesperrt|ip-bereich~ gesperrt|\
    ihre anfrage~ blockiert|votre~ ip~ bloquée|vous avez été bloqué|tu ip~ bloqueada|su ip~ bloqueada|\
    seu ip~ bloqueado|ваш ip~ заблокирован|проблема с ip|ваш запрос~ заблокирован|ip被封|ip已被|ip存在风险|\
    请求~被拦截|请求~被阻断|访问请求被拒绝|this ip~ blocked|this ip~ banned|ip address~ is blocked|you were blocked|\
    vous êtes~ bloqué|du wurdest~ blockiert|sie wurden~ blockiert|has sido~ bloquead|você foi~ bloquead|\
    sei stato~ bloccat|вы~ заблокированы|您已被~阻止|您已被~封|禁止您的ip";

pub const RATE_LIMITS: &str = "\
    too many requests|rate limited|rate limit exceeded|exceeded~ rate limit|rate threshold exceeded|\
    zu viele anfragen|trop de requêtes|demasiadas solicitudes|muitas solicitações|muitas requisições|\
    troppe richieste|слишком много запросов|过于频繁|访问太频繁|リクエストが多すぎ|너무 많은 요청|\
    too many~ requests|requests too quickly|requests too fast|exceeded~ number of requests|\
    exceeded~ number of page|request limit~ exceeded|request limit~ reached|rate-limited|te veel verzoeken|\
    zbyt wiele zapytań|çok fazla istek|访问频率|请求频率|請求過於頻繁|you're temporarily blocked|you are temporarily blocked|\
    êtes temporairement bloqué|wurdest vorübergehend blockiert|te bloqueó temporalmente|\
    está bloqueado temporariamente|exceeded~ request|too many connections from|too many page|lot of requests|\
    exceeded~ download|短時間に~アクセス|受到速率限制|速率限制已|达到~速率限制|達到~速率限制|太多~请求|速率过快|请求过多|访问过快|\
    rate limit reached|reached~ rate limit|you~ hit~ rate limit|limite de requisi|limite de solicita|límite de peticiones|\
    límite de solicitudes|demasiadas peticiones|limite de requêtes|лимит запросов|превыш~ запросов|limit zapytań|багато запитів|много заявки|\
    wiele żądań|dużo żądań|dużo zapytań|mnoho požadavků|prea multe cereri|túl sok kérés|för många förfrågningar|\
    terlalu banyak permintaan|quá nhiều yêu cầu|请求次数过多|요청이 너무 많|طلبات كثيرة|คำขอมากเกิน";

/// Says that the visitor is in too much of a hurry, and not at what.
pub const HASTE: &str = "\
    slow down|you~ too fast|you~ too quickly|too many attempts|too many tries|rate limit|zu schnell|trop vite|\
    demasiado rápido|muito rápido|muitas tentativas|demasiados intentos|слишком часто|слишком быстро|太快|频繁|頻繁";

/// Tells the visitor to come back.
pub const LATER: &str = "\
    try again|retry|please wait|später|erneut|réessay|plus tard|más tarde|de nuevo|novamente|più tardi|позже|повторите|\
    подождите|aguarde|tekrar dene|\
    a intentar|tente de novo|riprova|opnieuw|ponownie|попробуйте|再来|再试|再試|稍后|稍後|しばらく|잠시 후";

pub const REFUSES: &str = "\
    access denied|access is denied|access~ blocked|access restricted|has been denied|been blocked|was blocked|\
    web page blocked|not acceptable!|blocked because|blocked due|no bots allowed| bots are not|crawlers are not|\
    request blocked|request denied|temporarily blocked|temporarily restricted|\
    request rejected|url was rejected|has banned|are banned|not allowed to access|zugriff verweigert|\
    zugriff blockiert|wurde gesperrt|wurde blockiert|accès refusé|accès bloqué|été bloqué|acceso denegado|\
    acceso bloqueado|sido bloquead|acesso negado|acesso bloqueado|accesso negato|accesso bloccato|connessione~ bloccata|\
    toegang geweigerd|odmowa dostępu|dostęp~ zablokowan|přístup odepřen|erişim~ engellen|erişim reddedildi|\
    akses ditolak|truy cập bị từ chối|доступ~ ограничен|доступ~ запрещ|заблокирован|доступ заборонено|تم حظر|\
    访问被拒绝|拒绝访问|禁止访问|访问受限|被拦截|被阻断|アクセスが拒否|アクセスが制限|アクセスを制限|접근이 차단|\
    접근이~제한|접속이~제한|접속이~차단|zugriff~ gesperrt|foi bloquead|访问被阻止";

/// What a server says of any file that it will not serve.
pub const FORBIDS: &str = "\
    forbidden|permission to access|not acceptable|error code: 1020";

pub const REFUSAL_TITLES: &str = "\
    blocked|access denied|access blocked|access restricted|request blocked|request rejected|request denied|\
    zugriff verweigert|accès refusé|acceso denegado|acesso negado|доступ ограничен|доступ запрещен|访问被拒绝|\
    访问受限|too many requests|rate limited|rate limit exceeded|ip blocked|blocked ip|ip address blocked|\
    访问被阻止|访问被拦截|block page|page blocked|web page blocked|banned|ip banned|bot detected|firewall block";

/// Reasons for a refusal that have nothing to do with automation.
pub const OTHER_CAUSES: &str = "\
    your account|sign in|log in|logged in|signed in|credentials|password|not authorized|privilege| role |the owner|\
    accessdenied| server at |your country|your region|your location|gdpr|european| court |government|regulation|\
    ihrem land|anmelden|votre pays|tu país|seu país|вашей стран|вашем регион|законодательств|по решению|登录|权限|\
    地区|maintenance|pop-up|popup|ad block|adblock|your session|csrf|permission to view|my account|\
    copyright act|dmca|legal reason";

pub const BLAMES_AUTOMATION: &str = "\
    unusual traffic|unusual activity|unusual behavio|abnormal traffic|abnormal activity|suspicious activity|\
    suspicious traffic|suspicious behavio|flagged as~ suspicious|request looks suspicious|\
    unauthorized activity|malicious activities|automated access|automated request|automated queries|\
    automated traffic|automated tool|automated process|automated software|automated script|automated behavio|\
    automation tools|you were a bot|you are a bot|be a bot|be a robot|bot traffic|bot activity|bot detect|\
    bot protection|anti-bot|anti-ddos|anti-scraping|web application firewall|website firewall|\
    website protection|security policy|security rule|security reasons|security service|security system|\
    automatisierte|ungewöhnliche aktivität|verdächtige aktivität|activité inhabituelle|activité suspecte|\
    trafic inhabituel|actividad inusual|actividad sospechosa|tráfico inusual|atividade incomum|\
    atividade suspeita|tráfego incomum|attività insolita|attività sospett|nietypow~ ruch|olağan dişi|\
    автоматическ~ запрос|похож~ на автоматическ|подозрительн|异常访问|访问异常|异常流量|异常请求|环境异常|行为异常|安全威胁|风控|不正なアクセス|\
    비정상적인|security violation|ddos protection|non-human|web scraping|screen scraping|bad bot|безопасности сайта|\
    安全策略|安全风险|보안~정책|disable~ vpn|turn off~ vpn|automated program|abusive traffic|malicious traffic";

/// Words for a program. They carry over to sentences that no list has.
pub const ROBOTS: &str = "\
    automated| bot | bot.| bot,| bot!| bot?| bots|robot |robot.|robot,|robot?|robot!|robots |robots,|robô|roboter|\
    scraping|scraper|crawler|crawling|spiders|automatisé|automatizad|робот|ботов| бот|爬虫|机器人|ロボット|로봇";

/// What a firewall knows a visitor by.
pub const CLIENTS: &str = "\
    your ip|this ip|user-agent|user agent|useragent|your network|your traffic|your client|your host|your isp|\
    your connection|ihre ip|deine ip|ihrer ip|votre ip|votre adresse ip|su ip|tu ip|dirección ip|seu ip|tuo ip|\
    indirizzo ip|uw ip|twój adres ip|ip adresiniz|ваш ip|вашего ip|您的ip|您的 ip|你的ip|\
    ваш адрес|вашої ip|seu endereço ip|ip anda|ip của bạn|귀하의 ip|お使いのip";

/// A refusal speaks to its visitor.
pub const YOU: &str = " you | your | you'| sie | ihre|vous|votre| su | sua | seu | uw |ваш|您|你";

/// Titles of pages that are about something.
pub const DISCUSSING_TITLES: &str = " \
    help | help:| faq| about |how to |what is |troubleshoot|documentation|preview|template|editing|settings|search results|\
    dashboard|statistics|metrics|einstellungen|настройки|统计|设置";

/// What is said of a message that somebody else gets.
pub const DISCUSSES: &str = "\
    this is~ preview|preview of|preview:|will see this|will see the|visitors see|users see|shown to~ visitors|\
    shown to~ users|you may see|you might see|results for|visitor sees|user sees|see the message|our crawler";

/// Other single words for what a site takes its visitor for.
pub const SUSPICION: &str = "\
    suspicious|unusual|abnormal|firewall| waf |malicious| abus|misuse|threat|unsafe|dangerous| spam| hack|intrusion|\
    blacklist|blocklist|excessive|administrative rules|\
    verdächtig|ungewöhnlich|inhabituel|pare-feu|sospech|inusual|suspeit|incomum|sospett|\
    verdacht|podejrzan|podezřel|şüpheli|mencurigakan|bất thường|необычн|аномальн|підозріл|异常|異常|防火墙|恶意|不審|비정상|\
    security filter|security check|security solution|for security|attack|ddos|temporarily~ blocked|\
    sicherheitsgründen|raisons de sécurité|motivos de segur|razones de seguridad|motivi di sicurezza|\
    целях безопасности|соображени~ безопасности|攻击|危险";

/// Single words for a refusal, which count only beside a suspicion.
pub const REFUSAL_WORDS: &str = "\
    blocked|we block|denied|rejected|restricted|banned|not allowed|gesperrt|blockiert|verweigert|bloqu|blocca|\
    denegad|geblokkeerd|zablok|engel|diblokir|bị chặn|блокир|ограничил|차단|제한|拦截|封禁|限制|ブロック|制限|\
    blocking|is blacklist|are blacklist|been blacklist|prohibited|not welcome|go away|can't process|cannot process|unable to process|\
    could not be served|could not complete|unable to visit|unable to access|has been limited|unterbunden|\
    flagged by|intercepted|request~ refused|request~ stopped| bot~ detected|attack~ detected|activity~ detected|traffic~ detected|\
    disallowed|not permitted|excluded|abgelehnt|\
    rejet|refusé|rechaz|recusad|rifiutat|geweigerd|odrzuc|отклон|запрещ|拒绝|拒否|阻止|阻断|\
    доступ закрыт|рный список|заборон|banido|banni|yasakla|ditolak|từ chối|不合法|非法|攔截|封鎖";

/// What a refusal tells a person who was taken for a program.
pub const ADVICE: &str = "\
    if you believe|if you think|if you feel| vpn|user-agent|user agent|unblock|in error|a mistake|whitelist|allowlist|\
    wenn sie glauben|si vous pensez|si cree|se você acha|se ritieni|если вы считаете|如果您认为|如果你认为";

pub const REFERENCES: &str = "\
    ray id|request id|request-id|reference id|reference #|reference number|reference code|error reference|\
    incident id|incident number|support id|event id|trace id|transaction id|block id|your ip|client ip|ip address:| ip:|\
    ip-adresse|adresse ip|dirección ip|ваш ip|ip-адрес|id запроса|инцидент:|请求id|事件id|您的ip|reference:|\
    incident:|attack id|error id|connection id|correlation id|vorgangsnummer|你的 ip|您的 ip|客户端ip|case number|\
    reference no|ref id|unique id|log id|message id|block reason| xid:|support key|id de soporte";

pub const IN_QUEUE: &str = "\
    you are~ in line|you're~ in line|you are~ in the queue|you're~ in the queue|you are~ in a~ queue|\
    your place in~ line|your place in~ queue|your position in~ queue|your position in line|\
    your number in line|placed in~ queue|you are~ waiting room|you're~ waiting room|ahead of you in|\
    sie~ in der warteschlange|vous~ file d'attente|votre~ file d'attente|estás en la fila|estás en la cola|\
    você está na fila|sei in coda|staat in de wachtrij|jesteś w kolejce|вы в очереди|正在排队|排队中|順番待ち|접속 대기";

pub const QUEUE_TALK: &str = "\
    waiting room|estimated wait|wait time|ahead of you|your turn|high demand|high volume|virtual queue|\
    wartezeit|temps d'attente|tiempo de espera|tempo de espera|tempo di attesa|wachttijd|время ожидания|预计等待|\
    待ち時間|대기시간";

/// A second factor is asked for in much the same words as a captcha.
pub const ONE_TIME_CODE: &str = "\
    we sent|sent to|authenticator| sms |one-time|your phone|смс|短信|手机|邮箱";

/// What a site turns away. Pop-ups and players are blocked too.
pub const REFUSED_THINGS: &str = "\
    your request|this request|the request|requests from|your traffic|traffic from|your ip|this ip|ip address|\
    your network|your computer|your connection|your device|access|this site|website| url|anfrage|zugriff|requête|accès|\
    solicitud|acceso|solicitação|acesso|richiesta|toegang|dostęp|erişim|akses|truy cập|доступ|запрос|请求|访问|\
    訪問|請求|접속|접근|アクセス";

/// Single words for a check that is under way.
pub const CHECKING: &str = "\
    verifying|verification|checking|validating|make sure|making sure|überprüf|wird geprüft|vérification|\
    contrôle de|test de sécurité|verificando|verificación|verificação|comprobando|verifica del|verifica di|\
    controleren|verificatie|weryfikac|sprawdzanie|sprawdzamy|ověř|kontrol ediliyor|doğrula|memeriksa|verifikasi|\
    xác minh|đang kiểm tra|проверка|проверяем|перевірка|验证|驗證|安全检|正在检|確認しています|確認中|확인 중|\
    확인하고|protected against|security check|browser check|integrity check|testing your|while we check|while we verify|\
    while we confirm|verificamos|vérifions";

/// What such a check is of.
pub const CHECKED_THINGS: &str = "\
    browser|human| bot | bots|robot|visitor|ddos|security|sicherheit|navigateur|sécurité|navegador|seguridad|\
    segurança|sicurezza|przeglądar|prohlížeč|tarayici|güvenlik|peramban|trình duyệt|браузер|безопасност|浏览器|\
    瀏覽器|安全|ブラウザ|브라우저|보안|connection|conex|connexion|verbindung|соединени|访问环境|legitimate";

/// Checks of other things.
pub const OTHER_CHECKS: &str = "\
    compatib|your email|your e-mail|your age|years old|payment|your account|sign in|signing|sign-in|logging|login|\
    password|update|offline|database|internet connection|wi-fi|connection lost|reconnect";

/// A wall speaks to its visitor, where an article speaks of walls.
pub const PLEAS: &str = "\
    please|to continue|bitte|veuillez|por favor|per favore|lütfen|пожалуйста|подтвердите|підтвердіть|请|請|\
    ください|주세요|aguarde|espere|attendere|patientez|подождите|зачекайте|proszę|mohon|vui lòng";

/// A title that names a check, and does not say of what.
pub const CHECKING_TITLES: &str = "\
    verify|verifying|verification|validation|challenge|checking|vérification|verificación|verificação|überprüfung|\
    checking connection|checking browser|doğrulama|проверка|验证|进行验证|请验证|驗證";

/// Lower case, one kind of apostrophe, and single spaces, also at both ends.
pub fn fold(text: &str) -> String {
    let mut folded = String::from(" ");
    let push = |folded: &mut String, letter| {
        let letter = match letter {
            // Turkish has two letters I, and Greek two sigmas, that capitals don't tell apart.
            'ı' => 'i',
            '\u{307}' => return,
            'ς' => 'σ',
            '’' | '‘' | '`' | '´' => '\'',
            '\0'..=' ' | '\u{a0}' => ' ',
            _ => letter,
        };
        if letter != ' ' || !folded.ends_with(' ') {
            folded.push(letter);
        }
    };
    for letter in text.chars().take(CONTENT_TEXT as usize) {
        match letter {
            'a'..='z' => folded.push(letter),
            '\0'..='\x7f' => push(&mut folded, letter.to_ascii_lowercase()),
            _ => letter.to_lowercase().for_each(|lower| push(&mut folded, lower)),
        }
    }
    if !folded.ends_with(' ') {
        folded.push(' ');
    }
    folded
}

/// Sites put their name before or after a page's own title.
pub fn title_parts(title: &str) -> Vec<&str> {
    let parts = title.split(['|', ':', '·', '–', '—', '_']).flat_map(|part| part.split(" - "));
    parts.map(|part| part.trim_matches([' ', '.', '!', '…'])).collect()
}
