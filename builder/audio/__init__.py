"""Sample-exact access to mp3, mp4, wav and FLAC recordings."""
