//! JSON, ARFF and WAV must pass the checks of any log.

pub use super::log::check;

const FILES: [&[u8]; 9] = [
    b"boot\n{\"x\": 1.5, \"acc\": [2, {\"y\": -3e2}], \"label\": \"a\\u00e9\"}\n\
      {\"label\": \"b\", \"x\": 2, \"acc\": [4, {\"y\": 0.5}], \"on\": null}\n{\"x\": 1",
    b"10:00:00.000 -> {\"x\":1,\"label\":true}\r\n# pause\r\n10:00:00.020 -> {\"x\":0.5,\"label\":false}\r\n",
    b"\xef\xbb\xbf[{\"x\": 1,\n \"label\": \"a\"},\n {\"x\": 0.5, \"label\": \"b\"}]",
    b"{\"protected\":{\"ver\":\"v1\"},\"payload\":{\"interval_ms\":0.0625,\"sensors\":\
      [{\"name\":\"x\"},{\"name\":\"y\"}],\"values\":[[1.5,2],[3,-4.5],[0,1]]},\"signature\":\"0\"}",
    b"{\"payload\":{\"values\":[1.5,-2,3],\"sensors\":[{\"name\":\"x\"}],\"interval_ms\":10}}",
    b"% c\n@relation r\n@attribute 'x y' real\n@attribute d date \"HH:mm\"\n@attribute label {a,'b c'}\n\
      @data\n1.5,\"10:00\",a % c\n{0 2, 2 'b\\' c'}\n0.5 ? a\n",
    b"RIFF\x3c\0\0\0WAVEfmt \x10\0\0\0\x01\0\x02\0\x40\x1f\0\0\0\x7d\0\0\x04\0\x10\0\
      data\x0c\0\0\0\x01\0\xff\xff\x09\0\0\x80\x03\0\x07\0LIST\x03\0\0\0abc\0",
    b"RIFF\xff\xff\xff\xffWAVEfmt \x12\0\0\0\x03\0\x01\0\x40\x1f\0\0\0\x7d\0\0\x04\0\x20\0\0\0\
      fact\x04\0\0\0\0\0\0\0data\xff\xff\xff\xff\0\0\0\x3f\0\0\x80\xbe\0\0\x40\x3f",
    b"RIFF\0\0\0\0WAVEfmt \x28\0\0\0\xfe\xff\x01\0\x40\x1f\0\0\xc0\x5d\0\0\x03\0\x18\0\x16\0\x18\0\x04\0\0\0\
      \x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71data\0\0\0\0\x01\0\0\xff\xff\xff\0\0\x80",
];

/// The first byte picks the options, as for a log.
pub fn seeds() -> Vec<Vec<u8>> {
    FILES.iter().flat_map(|file| [[&[2], *file].concat(), [&[11], *file].concat()]).collect()
}
