//! What became of a form.

use crate::model::FormNews;

/// Nothing for news that is not worth a model's attention.
pub fn what_happened(news: FormNews) -> Option<&'static str> {
    Some(match news {
        FormNews::SentWithoutCaptcha | FormNews::InvalidWithoutCaptcha => return None,
        FormNews::Sent => {
            "The form may have gone, and nothing shows that its captcha was refused. That is no proof that the site \
             accepted it."
        }
        FormNews::Invalid => "The form was not sent, because the browser found a field missing or invalid.",
        FormNews::Unsent | FormNews::NeverSent => "The form was not sent: it stopped at its captcha.",
        FormNews::Refused | FormNews::Rejected => "The form was refused because of its captcha.",
        FormNews::RefusedWithoutForm => "The form was refused because of its captcha, and is no longer on the page.",
        FormNews::Reloaded => "The form was loaded again during the wait, and may have lost what you filled in.",
        FormNews::FieldChanged => "Somebody changed a field of the form during the wait.",
    })
}

/// Nothing if the ruling's own advice applies.
pub fn next_step(news: FormNews) -> Option<&'static str> {
    Some(match news {
        FormNews::Sent => "Look at the page to see how the site responded, and do not send the form twice.",
        FormNews::Invalid => "Look at the form, and correct that field.",
        FormNews::Unsent | FormNews::Refused => {
            "Fill in whatever is empty, leave the captcha alone, and send the form again."
        }
        FormNews::Rejected | FormNews::NeverSent => "No more attempts are allowed, so tell the user.",
        FormNews::RefusedWithoutForm => "Open the form afresh and send it once more, or tell the user.",
        FormNews::FieldChanged => "Look at the page to see what the site got.",
        FormNews::Reloaded | FormNews::SentWithoutCaptcha | FormNews::InvalidWithoutCaptcha => return None,
    })
}
