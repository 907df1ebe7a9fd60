//! What walls and refusals say. No phrase decides alone. Phrases are written as `fold` leaves them, and a space
//! at either end stands for the edge of a word.

use super::facts::CONTENT_TEXT;
use super::rules::Cue;

// One string a list, split at `|`, is far smaller in the binary than an array of strings.

pub const ASKS_FOR_PROOF: &str = "\
    not a robot|not a bot|are you a robot|are you a bot|are you human|are you a human|you are human|you're human|\
    you are a human|you're a human|you are a real person|you're a real person|human or a bot|robot or human|bot or not|\
    human verification|prove your humanity|checking your browser|verifying your browser|verify your browser|\
    browser verification|checking your connection|verifying your connection|request is being verified|\
    complete the security check|complete the captcha|solve the captcha|solve this captcha|complete the challenge|\
    characters you see|code is in the image|press & hold|press and hold|slide to verify|bot verification|\
    you were a bot|complete the following challenge|made by a human|browser is being checked|site connection is secure|\
    kein roboter|kein bot|ein mensch sind|ein mensch bist|pas un robot|êtes humain|êtes un humain|êtes bien un humain|\
    vérification de votre navigateur|no eres un robot|no soy un robot|no es un robot|eres humano|eres un humano|\
    ser humano o|não é um robô|não sou um robô|você é humano|você é um humano|non sei un robot|non sono un robot|\
    sei un essere umano|geen robot|een mens bent|nie jesteś robotem|jesteś człowiekiem|nejste robot|nie ste robot|\
    nem robot|nu ești robot|inte är en robot|ikke er en robot|et ole robotti|robot olmadiğ|insan olduğunuzu|\
    bukan robot|không phải là robot|không phải là người máy|δεν είστε ρομπότ|не робот|не бот|что вы человек|\
    проверка браузера|проверяем ваш браузер|символы с картинки|що ви людина|لست روبوت|أنك إنسان|ربات نیستید|\
    לא רובוט|रोबोट नहीं|ไม่ใช่หุ่นยนต์|ไม่ใช่บอท|人机验证|人機驗證|安全验证|安全驗證|不是机器人|不是機器人|是真人|完成验证|\
    开始验证|拖动滑块|滑动验证|ロボットではない|ロボットではあり|人間であること|로봇이 아|사람인지|자동입력 방지";

pub const WALL_TITLES: &str = " captcha |\
    just a moment|one moment|security check|security verification|robot check|bot check|ddos|\
    attention required|verification required|pardon our interruption|checking device|checking your|anti-bot|antibot|\
    client challenge|sicherheitsüberprüfung|vérification de sécurité|verificación de seguridad|\
    verificação de segurança|капча|проверка безопасности|验证码|访问验证|验证中心|보안 확인";

/// Said of a visitor, and so also a sign that the refusal is about automation.
pub const BANS: &str = "\
    you have been blocked|you've been blocked|your request has been blocked|your request was blocked|\
    ip has been blocked|ip address has been blocked|ip has been banned|ip address has been banned|banned your ip|\
    the request is blocked|blocked by network security|your access to this site has been limited|ip被封|ip已被";

pub const REFUSES: &str = "\
    access denied|access is denied|access blocked|access restricted|has been denied|been blocked|was blocked|\
    web page blocked|not acceptable!|\
    request blocked|temporarily blocked|temporarily restricted|request rejected|url was rejected|rate limited|\
    too many requests|has banned|are banned|permission to access|zugriff verweigert|zugriff blockiert|wurde gesperrt|\
    wurde blockiert|accès refusé|accès bloqué|été bloqué|acceso denegado|sido bloquead|acesso negado|acesso bloqueado|\
    accesso negato|toegang geweigerd|odmowa dostępu|erişim engellendi|akses ditolak|доступ ограничен|доступ запрещ|\
    заблокирован|доступ заборонено|访问被拒绝|拒绝访问|访问受限|被拦截|被阻断|アクセスが拒否|アクセスが制限|접근이 차단|접근이 제한";

pub const BLAMES_AUTOMATION: &str = "\
    unusual traffic|unusual activity|suspicious activity|suspicious traffic|automated access|automated request|\
    automated queries|automated traffic|automated tool|automated process|automation tools|you were a bot|\
    you are a bot|bot traffic|bot activity|bot detect|bot protection|web application firewall|\
    security policy|security reasons|automatisierte|ungewöhnliche aktivität|activité inhabituelle|trafic inhabituel|\
    actividad inusual|tráfico inusual|atividade incomum|автоматическ|подозрительн|异常访问|访问异常|异常流量|访问过于频繁|\
    安全威胁|不正なアクセス|비정상적인";

pub const REFERENCES: &str = "\
    ray id|request id|reference id|reference #|reference number|reference code|error reference|incident id|support id|\
    event id|trace id|transaction id|block id|your ip|client ip|ip address:| ip: |ip-adresse|adresse ip|dirección ip|\
    ваш ip|ip-адрес|id запроса|请求id";

/// Lower case, one kind of apostrophe, and single spaces, also at both ends.
pub fn fold(text: &str) -> String {
    let mut folded = String::from(" ");
    for letter in text.chars().take(CONTENT_TEXT as usize).flat_map(char::to_lowercase) {
        let letter = match letter {
            // Turkish has two letters I, and Greek two sigmas, that capitals don't tell apart.
            'ı' => 'i',
            '\u{307}' => continue,
            'ς' => 'σ',
            '’' | '‘' | '`' | '´' => '\'',
            '\0'..=' ' | '\u{a0}' => ' ',
            _ => letter,
        };
        if letter != ' ' || !folded.ends_with(' ') {
            folded.push(letter);
        }
    }
    if !folded.ends_with(' ') {
        folded.push(' ');
    }
    folded
}

pub fn cue_name(cue: Cue) -> &'static str {
    match cue {
        Cue::AsksForProof => "asks-for-proof",
        Cue::WallTitle => "wall-title",
        Cue::Refuses => "refuses",
        Cue::BlamesAutomation => "blames-automation",
        Cue::Reference => "incident-reference",
        Cue::WallAddress => "wall-address",
        Cue::WallMachinery => "wall-machinery",
        Cue::CaptchaBox => "captcha-box",
        Cue::CaptchaFrame => "captcha-frame",
        Cue::PuzzleControl => "puzzle-control",
        Cue::Button => "button",
        Cue::SetsCookie => "sets-cookie",
        Cue::Reloads => "reloads",
        Cue::Redirects => "redirects",
        Cue::Scripted => "scripted",
        Cue::Computes => "computes",
        Cue::Refreshes => "refreshes",
        Cue::NoIndex => "no-index",
        Cue::OwnContent => "own-content",
        Cue::NamesCaptcha => "names-captcha",
        Cue::DemandsCaptcha => "demands-captcha",
        Cue::CaptchaIsOff => "captcha-is-off",
    }
}
