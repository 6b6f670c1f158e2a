//! A log gives sound rows or a printable error. The first byte picks the options.

use askless::{
    Result,
    log::{Labels, Missing, ReadOptions, Source},
    samples::Log,
};
use askless_core::pipeline::WindowShape;

const LOGS: [&[u8]; 13] = [
    b"time,ax,ay,task,label\n0,1.5,-2,a,walk\n20,1.25,3e2,a,Walk\n40,0,NaN,b,sit\n60,2,1,b,s",
    b"\xef\xbb\xbfsep=;\r\nA title\r\n\r\nZeit;Temp;Label\r\ns;\xb0C;\r\n10:00;1.234,5;\"a;\"\"b\"\r\n10:01;(2,5);\xe9\r\n",
    b"\"date\",\"Light\",\"label\"\n\"1\",\"2015-02-02 14:19:00\",585.2,1\n\"2\",\"2015-02-02 14:20:00\",578,0\n",
    b"# x y label\n  1.0   2.5  up\n// pause\n -3     4    down\n",
    b"5\t-9.81\n0.12\t0.55\t-9.80\r0.13\t0.51\t-9.79\r",
    b"\xff\xfex\0|\0y\0\n\x001\0|\x002\0%\0\n\x003\0|\x004\0%\0\n\0",
    b"x,label,assigned,source\n1,,'=a,asked\n2,,b,inferred\nx,label,assigned,source\n3,c,c,given\n",
    b"10:00:00.100 -> ready!\n10:00:00.200 -> x:1.5,y:-2 m/s^2\n10:00:00.300 -> x:nan,y:3 m/s^2\n",
    b"[2031-03-04T10:00:00Z] acc = [ 1.5 -2e3] on=true\n[2031-03-04T10:00:01Z] acc = [11.5  2e3] on=false\n",
    b"t,kind,value,label\n0,x,1.5,a\n0,y,2.5,a.\n1,x,1.25,b\n1,y,2.75,b\nTotal,,8,\n",
    b"x,y\nVolts,%\n1,2\n\0\0\n3,\"\n4,\"\nx,y,z\n5,6,7\n",
    b"pulse\n1\n2\n\n\"\"\n3\n4\n",
    // "x\n1\n2\n" as gzip, in one stored block.
    b"\x1f\x8b\x08\0\0\0\0\0\x04\x03\x01\x06\0\xf9\xffx\n\x31\n\x32\n\xd3\x91\xa6\x54\x06\0\0\0",
];

pub fn seeds() -> Vec<Vec<u8>> {
    LOGS.iter().flat_map(|log| [[&[0], *log].concat(), [&[7], *log].concat()]).collect()
}

pub fn check(bytes: &[u8]) -> bool {
    let Some((&choice, bytes)) = bytes.split_first() else { return false };
    let bits = |from: u8, count: u8| usize::from(choice >> from) % (1 << count);
    let mut options = ReadOptions::new(
        [Labels::Required, Labels::Sparse, Labels::Optional, Labels::Given][bits(0, 2)],
    );
    options.missing = [Missing::Error, Missing::Skip, Missing::Hold, Missing::Skip][bits(2, 2)];
    options.header_line = [None, None, Some(0), Some(2)][bits(4, 2)];
    options.label = (bits(6, 1) == 1).then(|| "2".into());
    let window = (bits(7, 1) == 1).then_some(WindowShape { length: 2, hop: 1 });

    let result = read(Log::new(Source::bytes("log.csv", bytes.to_vec()), options, window));
    if let Err(error) = &result {
        let message = error.to_string();
        assert!(
            message.starts_with("log.csv") && !message.contains(char::is_control),
            "{message:?}"
        );
    }
    result.is_ok()
}

fn read(mut log: Log) -> Result<()> {
    let mut samples = log.samples()?;
    let (features, columns) = (samples.feature_names().len(), samples.reader().columns().len());
    while let Some(sample) = samples.next_sample()? {
        assert_eq!((sample.features.len(), sample.row.cells().count()), (features, columns));
        assert!(sample.features.iter().all(|value| value.is_finite()));
    }
    assert!(samples.notes().iter().all(|note| !note.to_string().contains(char::is_control)));
    assert!(log.samples()?.ranges()?.iter().all(|range| range.is_valid()));
    Ok(())
}
