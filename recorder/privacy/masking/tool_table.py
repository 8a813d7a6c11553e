"""Where each program takes a secret on its command line. Long flags that name a secret need no row."""

from typing import NamedTuple


class Usage(NamedTuple):
    programs: str
    flags: str = ""
    """Flags whose value is the secret."""
    when: str = ""
    """Words of which one must be present, such as a subcommand."""
    glued: bool = False
    """The value counts only when it is attached: ``mysql -p shop`` prompts, and opens the database shop."""
    divider: str = ""
    """The value is a user and a password with this between them."""
    first_only: bool = False
    """What follows its options is another command, with flags of its own."""
    after: str = ""
    """In place of flags: a pattern for the words in front of a secret operand, each followed by a space."""
    kind: str = "password"


MYSQL = (
    "mysql mysqldump mysqladmin mysqlimport mysqlshow mysqlcheck mysqlpump mysqlbinlog mysqlslap mysqlsh mariadb"
    " mariadb-dump mariadb-admin mariadb-check mariadb-import mariabackup xtrabackup mysql_upgrade"
)
_MONGO = "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop mongofiles"
_LDAP = "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd ldapcompare ldapmodrdn"
_REDIS = "redis-cli redis-benchmark valkey-cli keydb-cli"
_SAMBA = "smbclient rpcclient smbget smbcacls smbtree winexe samba-tool net"
_ORACLE = "sqlplus sqlldr expdp impdp rman sqlcl exp imp"
_OPTIONS = r"(?:-\S+ )*"
_OPERAND = r"[^-\s]\S* "

USAGES = (
    # Databases and brokers
    Usage(MYSQL, "-p", glued=True),
    Usage("mysqladmin mariadb-admin", after=r"(?:\S+ )*password "),
    Usage(f"{_MONGO} mycli mydumper myloader cqlsh cypher-shell couchbase-cli cbq cbbackupmgr db2look", "-p"),
    Usage("sqlcmd osql bcp tsql isql sqsh mssql-cli mosquitto_pub mosquitto_sub mosquitto_rr aql asadm", "-P"),
    Usage("beeline rabbitmqadmin influx mqtt dolt nodetool surreal", "-p -pw"),
    Usage("vsql", "-w"),
    Usage("influx", "-t", kind="token"),
    Usage(_REDIS, "-a"),
    Usage(_REDIS, after=rf"(?:\S+ )*(?:auth (?:{_OPERAND}(?=\S+ $))?(?=\S+ $)|requirepass |masterauth )"),
    Usage(_REDIS, after=r"(?:\S+ )*acl setuser (?:\S+ )+(?=.>)", divider=">"),
    Usage("rabbitmqctl", after=rf"(?:\S+ )*(?:add_user|change_password|authenticate_user) {_OPERAND}"),
    Usage("neo4j-admin", after=r"(?:\S+ )*set-initial-password "),
    Usage("etcdctl", "--user -u", divider=":"),
    Usage("db2", "using", when="connect CONNECT"),
    Usage(_ORACLE, after=_OPTIONS, divider="/"),
    # HTTP, file transfer and remote login
    Usage("curl curlie", "-u --user -U --proxy-user -E --cert", divider=":"),
    Usage("http https xh xhs httpie", "-a --auth", divider=":"),
    Usage("ab hey", "-A -P -a", divider=":"),
    Usage("lftp", "-u", divider=","),
    Usage("ncftp ncftpget ncftpput ncftpls rdesktop wakeonlan smbmap crackmapexec nxc evil-winrm", "-p"),
    Usage("sshpass", "-p", first_only=True),
    Usage("plink pscp psftp putty", "-pw"),
    Usage("xfreerdp xfreerdp3 wlfreerdp", "/p: /gp:", glued=True),
    Usage("x11vnc", "-storepasswd"),
    Usage(_SAMBA, "-U --user", divider="%"),
    Usage("smbclient", after=r"(?://|\\\\)\S+ "),
    Usage(_LDAP, "-w"),
    Usage("ldappasswd slappasswd", "-s -a"),
    Usage("swaks", "-ap"),
    Usage("sendemail", "-xp"),
    Usage("ipmitool", "-P"),
    Usage("racadm ipmi-sensors ipmipower esxcli", "-p"),
    Usage("snmpwalk snmpget snmpset snmpbulkwalk snmpgetnext snmptable", "-c -A -X"),
    Usage("transmission-remote", "-n --auth", divider=":"),
    Usage("ngrok", after=r"(?:config add-authtoken|config add-api-key|authtoken) ", kind="token"),
    Usage("cloudflared", after=r"service install ", kind="token"),
    # Logins to registries and clouds
    Usage("docker podman nerdctl buildah skopeo helm oras crane az oc cf argocd fly conan jfrog snow", "-p", "login"),
    Usage("skopeo podman buildah", "--creds --src-creds --dest-creds", divider=":"),
    Usage("conan", "-p", "user"),
    Usage("twine poetry uv flit", "-p", "upload publish register"),
    Usage("hatch", "-a --auth", "publish"),
    Usage("poetry", after=rf"config {_OPTIONS}(?:pypi-token\.\S+ |http-basic\.\S+ {_OPERAND})"),
    Usage("composer", after=rf"config {_OPTIONS}(?:\w+-(?:oauth|token)\.\S+ |bearer\.\S+ |http-basic\.\S+ {_OPERAND})"),
    Usage("bundle", after=rf"config (?:set )?{_OPTIONS}\S+\.[a-z]+/?\S* ", divider=":"),
    Usage("dotnet nuget choco", "-k", "push", kind="api-key"),
    Usage("dotnet", "-p", "source"),
    Usage("nuget", after="setapikey ", kind="api-key"),
    Usage("cargo wandb", after=r"login (?:--(?:registry|host) \S+ |(?!--registry |--host )-\S+ )*", kind="token"),
    Usage("cf", after=rf"auth {_OPERAND}"),
    Usage("gitlab-runner", "-r", "register", kind="token"),
    Usage("snyk", after=r"auth ", kind="token"),
    Usage("doctl vercel codecov flyctl vsce ovsx", "-t", "auth login deploy --prod upload-process", kind="token"),
    Usage("codecov", "-t", kind="token"),
    Usage("vsce ovsx", "-p", "publish", kind="token"),
    Usage("glab", "-t", "login", kind="token"),
    Usage("mc mcli", after=rf"(?:alias set|config host add) (?:{_OPERAND}){{3}}", kind="key"),
    Usage("consul", "-encrypt", kind="key"),
    Usage("rclone", after=r"obscure |config (?:create|update|password) (?:\S+ )*pass "),
    Usage("xcrun altool", "-p", "altool --upload-app --notarize-app"),
    # Putting a secret into a store
    Usage("gh glab", "-b --body", "secret", kind="secret"),
    Usage("az", "--value", "secret", kind="secret"),
    Usage("aws", "--value", "SecureString", kind="secret"),
    Usage("aws", "--secret-binary --plaintext --token-code", kind="secret"),
    Usage("kubectl oc", "--from-literal", "secret", divider="=", kind="secret"),
    Usage("pulumi", after=r"(?=.*--secret )config set (?:\S+ )+(?=[^-\s]\S* (?:--secret )?$)", kind="secret"),
    Usage("dotnet", after=rf"user-secrets set {_OPERAND}", kind="secret"),
    Usage("fly flyctl doppler supabase infisical", after=r"secrets set (?:\S+ )*", divider="=", kind="secret"),
    Usage("ansible-vault", after=r"encrypt_string (?:--\S+=\S+ |-\S+ \S+ )*", kind="secret"),
    # Archives, keys and certificates
    Usage("zip unzip zipcloak", "-P"),
    Usage("7z 7za 7zr 7zz rar unrar", "-p -hp", glued=True),
    Usage("openssl", "-k -K -hmac"),
    Usage("openssl", after=r"passwd (?:-salt \S+ |(?!-salt|-in)-\S+ )*"),
    Usage("ssh-keygen", "-N -P"),
    Usage("keytool jarsigner", "-srcstorepass -deststorepass -srckeypass -destkeypass -new"),
    Usage("signtool certutil", "/p -p"),
    Usage("pk12util", "-W -K"),
    Usage("pdftk", "input_pw owner_pw user_pw"),
    Usage("pdftotext pdfinfo pdftoppm", "-upw -opw"),
    Usage("qpdf", after=r"(?:\S+ )*--encrypt (?:\S+ )?"),
    Usage("veracrypt truecrypt aescrypt", "-p"),
    Usage("ccrypt ccencrypt ccdecrypt", "-K"),
    Usage("oathtool", after=r"(?:-\S+ )+", kind="secret"),
    # Accounts and networks
    Usage("htpasswd", after=rf"(?=(?:\S+ )*-[a-zA-Z]*b)(?:\S+ )*{_OPERAND}(?=\S+ $)"),
    Usage("mosquitto_passwd", after=r"(?=(?:\S+ )*-b )(?:\S+ )+(?=\S+ $)"),
    Usage("convertto-securestring", after="(?:-string )?"),
    Usage("useradd usermod groupadd", "-p"),
    Usage("mkpasswd", after=r"(?:-[mSR] \S+ |--\S+=\S+ )*(?=\S+ $)"),
    Usage("wpa_passphrase", after=_OPERAND),
    Usage("nmcli", "password wifi-sec.psk 802-11-wireless-security.psk 802-1x.password"),
    Usage("iwconfig", "key"),
    Usage("networksetup", after=rf"-setairportnetwork (?:{_OPERAND}){{2}}"),
    Usage("dscl", after=rf"(?:\S+ )*-passwd (?:{_OPERAND})+"),
    Usage("net", after=rf"user {_OPERAND}(?!/)"),
    Usage("net", after=r"use (?:\S+ )*/user:\S+ (?![/*])"),
    Usage("kadmin kadmin.local", "-w -pw"),
)
