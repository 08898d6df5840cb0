//! Secrets from the environment.

/// The value of `variable`, which should hold `what`. Fails with a message.
pub fn secret_in(variable: &str, what: &str) -> Result<String, String> {
    std::env::var(variable).map_err(|_| lacks(variable, what))
}

/// Says that `variable` does not hold `what`. People put the secret itself in place of the
/// variable's name, so only what is written like a name is repeated.
pub fn lacks(variable: &str, what: &str) -> String {
    let is_word = |word: &str| {
        let letters = word.trim_end_matches(|last: char| last.is_ascii_digit());
        word.len() <= 12 && letters.bytes().all(|byte| byte.is_ascii_uppercase())
    };
    if variable.split('_').all(is_word) {
        return format!("the environment variable {variable} must hold {what}");
    }
    format!(
        "no environment variable of that name holds {what}; give the variable's name, and not its value"
    )
}
