//! A profile's TOML: what is accepted is written back as the same profile, and runs.

use askless::profile::Profile;

use super::exercise::{profile_texts, stream, with_pipeline};

pub fn seeds() -> Vec<Vec<u8>> {
    profile_texts().map(String::into_bytes).into()
}

pub fn check(bytes: &[u8]) -> bool {
    let profile = match Profile::from_toml(&String::from_utf8_lossy(bytes), "p.toml") {
        Ok(profile) => profile,
        Err(error) => {
            let message = error.to_string();
            assert!(message.starts_with("p.toml") && !message.contains('\x1b'), "{message:?}");
            return false;
        }
    };
    let again = Profile::from_toml(&profile.to_toml(), "written").unwrap();
    assert_eq!(again.core().unwrap(), profile.core().unwrap());
    assert_eq!((&again.features, &again.classes), (&profile.features, &profile.classes));
    assert!(profile.to_rust().contains("PROFILE"));
    let core = profile.core().unwrap();
    with_pipeline(&core, |mut pipeline| stream(&mut pipeline, core.axes(), 40));
    true
}
