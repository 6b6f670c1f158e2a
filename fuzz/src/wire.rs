//! The same bytes as noise on the line, as the body of a frame, and as a board's image.

use askless_core::{
    Label, Ticket,
    wire::{self, Decoder, Frame, Image, LoadError, Refusal, Reply, Request, Setup},
};

use super::exercise::{profiles, stream, with_pipeline};

const LONGEST_BODY: usize = 600;

pub fn seeds() -> Vec<Vec<u8>> {
    let written = |write: &dyn Fn(&mut [u8]) -> Option<usize>| {
        let mut buffer = [0; LONGEST_BODY];
        write(&mut buffer).map(|length| buffer[..length].to_vec()).unwrap()
    };
    let requests = (
        Request::Start { seed: Some(7) },
        Request::Upload(b"ab"),
        Request::Answer(Ticket::new(300), Label::new(2)),
    );
    let replies =
        (Reply::Refused(Refusal::Invalid("no")), Reply::Bytes(b"\0\0"), Reply::Event(None));
    let mut seeds = vec![
        written(&|buffer| wire::put(&requests, buffer)),
        written(&|buffer| wire::put(&replies, buffer)),
        written(&|buffer| wire::put(&Reply::LoadError(Some(LoadError::RecordVersion(2))), buffer)),
    ];
    seeds.push(encoded(&seeds[0]));
    for profile in profiles() {
        let image = Image { profile: profile.core().unwrap(), setup: Setup::TETHERED };
        seeds.push(written(&|buffer| image.write(buffer)));
    }
    seeds
}

pub fn check(bytes: &[u8]) -> bool {
    let body = &bytes[..bytes.len().min(LONGEST_BODY)];
    let mut decoder = Decoder::new([0; LONGEST_BODY + Frame::OVERHEAD]);
    for &byte in bytes.iter().chain(&encoded(body)) {
        decoder.feed(byte);
    }
    assert_eq!(decoder.frame(), Ok(Frame { number: 1, body }), "noise cost the next frame");

    let mut buffer = [0; 2 * LONGEST_BODY];
    let (mut requests, mut replies) = (body, body);
    while let Some(request) = wire::take::<Request>(&mut requests) {
        let length = wire::put(&request, &mut buffer).unwrap();
        assert!(wire::take::<Request>(&mut &buffer[..length]).is_some());
    }
    while let Some(reply) = wire::take::<Reply>(&mut replies) {
        assert!(wire::put(&reply, &mut buffer).is_some());
    }
    runs_as_an_image(body) || requests.is_empty() || replies.is_empty()
}

fn runs_as_an_image(bytes: &[u8]) -> bool {
    #[repr(align(4))]
    struct Aligned([u8; LONGEST_BODY]);

    let mut aligned = Aligned([0; LONGEST_BODY]);
    aligned.0[..bytes.len()].copy_from_slice(bytes);
    let Ok(image) = Image::parse(&aligned.0[..bytes.len()]) else { return false };
    assert!(image.memory() >= image.size());
    with_pipeline(&image.profile, |mut pipeline| stream(&mut pipeline, image.profile.axes(), 40))
        .is_some()
}

fn encoded(body: &[u8]) -> Vec<u8> {
    let mut line = Vec::new();
    let sent =
        Frame { number: 1, body }.encode(|byte| std::io::Write::write_all(&mut line, &[byte]));
    sent.map(|()| line).unwrap()
}
